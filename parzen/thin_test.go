package parzen

import (
	"fmt"
	"testing"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/mat"
)

// plane draws rows of size 1 on a tilted plane of some dimensions, to within rounding.
func plane(rows, cols, dim int) mat.Matrix {
	rng, x := seeded(1), mat.New(rows, cols)
	along, basis := mat.New(rows, dim), mat.New(dim, cols)
	for _, values := range [][]float32{along.Data, basis.Data} {
		for i := range values {
			values[i] = float32(rng.NormFloat64())
		}
	}
	new(mat.Multiplier).Mul(x, along, basis)
	return x
}

// eachThinModel calls do with models whose spreads are from a hundred to a billion times σ, and with draws from them.
func eachThinModel(do func(name string, m *Model, queries mat.Matrix)) {
	shapes, sigmas := [][2]int{{2, 1}, {3, 3}, {7, 6}, {40, 5}, {140, 3}}, []float64{1e-2, 1e-3, 1e-4, 1e-6, 1e-9}
	if testing.Short() {
		shapes, sigmas = shapes[2:3], sigmas[2:4]
	}
	for _, shape := range shapes {
		cols, dim := shape[0], shape[1]
		for _, sigma := range sigmas {
			for _, c := range []Config{
				{Estimator: Manifold, K: 8, Dim: dim},
				{Estimator: Manifold, K: 8, Dim: min(dim+1, cols)},
				{Estimator: Mixture, Components: 2, Dim: dim, Epochs: 1},
				{Estimator: Mixture, Components: 2, Dim: Full, Epochs: 1},
			} {
				c.Sigma = sigma
				m, queries := fit(plane(24, cols, dim), c), mat.New(12, cols)
				do(fmt.Sprintf("%v, %d of %d columns, σ = %v", c.Estimator, c.Dim, cols, sigma), m, must(queries, m.Sample(background, queries, 1)))
			}
		}
	}
}

func TestThinGaussiansMatchFloat64(t *testing.T) {
	eachThinModel(func(name string, m *Model, queries mat.Matrix) {
		r := referenceOf(m)
		for _, m.summer = range everySum(m.terms, false) {
			wantReference(t, name, m, r, queries)
		}
	})
}

func TestTheGaussianOfAFarOutlierMatchesFloat64(t *testing.T) {
	for _, distance := range []float32{1e3, 1e5, 1e7} {
		x := mapped(sheet(seeded(1), 40, 5, 0.05), func(row int, v float32) float32 { return v * (1 + distance*float32(1-min(row, 1))) })
		m, queries := fit(x, Config{Estimator: Manifold, K: 5, Dim: 3, Sigma: 0.05}), mat.New(10, 5)
		for i, rng := 0, seeded(2); i < queries.Rows; i++ {
			m.Gaussian(0).draw(queries.Row(i), make([]float32, 3), rng)
		}
		for _, m.summer = range everySum(m.terms, false) {
			wantReference(t, fmt.Sprint("an outlier at ", distance), m, referenceOf(m), queries)
		}
	}
}

// Columns that repeat one another all round the same way, so their errors add up.
func TestLikeColumnsMatchFloat64(t *testing.T) {
	widths := []int{131, 257}
	if testing.Short() {
		widths = []int{67}
	}
	for _, cols := range widths {
		few, x := plane(8, 2, 2), mat.New(8, cols)
		for i := range x.Data {
			x.Data[i] = few.At(i/cols, i%cols*2/cols)
		}
		for _, sigma := range []float64{1e-8, 1} {
			for _, c := range []Config{{Estimator: Manifold, K: 4, Dim: 2}, {Estimator: Mixture, Components: 2, Dim: 3, Epochs: 1}} {
				c.Sigma = sigma
				m := fit(x, c)
				r, queries := referenceOf(m), mapped(x, func(row int, v float32) float32 { return v * float32(1+row%2*63) })
				for _, m.summer = range everySum(m.terms, false) {
					wantReference(t, fmt.Sprintf("%v, %d columns, σ = %v", c.Estimator, cols, sigma), m, r, queries)
				}
				for i := range m.terms.directions.Rows {
					v := m.terms.directions.Row(i)
					wantNear(t, "a length's fourth power", square(asm.SquaredDistance(v, 1, v, 0, nil)), 1, lengthError)
				}
			}
		}
	}
}

// Far enough out, a term's doubt is so great that float64 cannot add a few nats to it.
func TestFarAlongAThinGaussianMatchesFloat64(t *testing.T) {
	for _, sigma := range []float64{1e-8, 1e-9} {
		x := plane(24, 17, 1)
		m := fit(x, Config{Estimator: Manifold, K: 1, Dim: 1, Sigma: sigma})
		m.summer = must(newDirectSum(background, m.terms, 1))
		wantReference(t, fmt.Sprint("σ = ", sigma), m, referenceOf(m), mapped(x, func(row int, v float32) float32 { return v*float32(int(16)<<(row%12)) + 10 }))
	}
}

func TestFarQueriesStayInLanes(t *testing.T) {
	x := sheet(seeded(1), 40, 9, 0.3)
	s := must(newDirectSum(background, fit(x, everyKind(0.3)["manifold"]).terms, 1))
	for _, distance := range []float32{1e3, 1e6, 1e13} {
		p := new(pass)
		p.load(s, mapped(x.Slice(0, 4), func(_ int, v float32) float32 { return distance * v }))
		if failed := p.sumDifferences(make([]float64, 4), 0b1111, nil, nil); failed != 0 {
			t.Errorf("at %v the queries %b are left to be summed one by one", distance, failed)
		}
	}
}

func TestDoubtCoversRounding(t *testing.T) {
	eachThinModel(func(name string, m *Model, queries mat.Matrix) {
		p := new(pass)
		p.load(must(newDirectSum(background, m.terms, 1)), queries)
		p.eachStretch(1<<queries.Rows-1, nil, nil, func(query, _ int, terms, ceilings []asm.Column) {
			for i := range m.Len() {
				g, x := p.at(i), queries.Row(query)
				want := p.gauge.wideFall(g, x)
				fall, doubt := p.gauge.narrowFall(g, x)
				wantNear(t, name+": a fall", fall, want, doubt)
				term, ceiling := float64(terms[0][i]), float64(ceilings[0][i])
				wantNear(t, name+": a lane's term", term, p.peaks[i]-p.highest-want, ceiling-term+p.slack(query, term))
			}
		})
	})
}
