package parzen

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/mat"
)

func wantReference(t *testing.T, what string, m *Model, r reference, queries mat.Matrix) {
	t.Helper()
	for i, got := range logDensities(m, queries) {
		if want := r.logDensity(queries.Row(i)); !(math.Abs(got-want) <= promised(want)) {
			t.Errorf("%s, by %T: query %d has %.9g, want %.9g", what, m.summer, i, got, want)
			return
		}
	}
}

// A layout moves rows to where float32 products go wrong.
var layouts = map[string]func(row int, v float32) float32{
	"plain":        func(_ int, v float32) float32 { return v },
	"offset":       func(_ int, v float32) float32 { return v + 20000 },
	"far clusters": func(row int, v float32) float32 { return v + 20000*float32(row%2*2-1) },
	"an outlier":   func(row int, v float32) float32 { return v + 1000*float32(1-min(row, 1)) },
}

func everySum(t *terms, round bool) []summer {
	sums := []summer{must(newProductSum(background, t, 0)), must(newDirectSum(background, t, 0))}
	if round {
		sums = append(sums, must(newNearSum(background, t, 0)), must(newSphereSum(background, t, 0)))
	}
	return sums
}

func TestMatchesFloat64(t *testing.T) {
	rows, queries := sheet(seeded(1), 131, 5, 0.05), sheet(seeded(2), 9, 5, 0.05)
	copy(queries.Row(8), []float32{30, -20, 5, 0, 1})
	sigmas := []float64{0.01, 0.3, 5}
	if testing.Short() {
		sigmas = sigmas[1:2]
	}
	for layout, move := range layouts {
		for _, sigma := range sigmas {
			for name, c := range everyKind(sigma) {
				m := fit(mapped(rows, move), c)
				r := referenceOf(m)
				for _, m.summer = range everySum(m.terms, false) {
					wantReference(t, name+", "+layout, m, r, mapped(queries, move))
				}
			}
		}
	}
}

func TestRoundSumsMatchFloat64(t *testing.T) {
	rows, queries := sheet(seeded(1), 1100, 3, 0.05), sheet(seeded(2), 7, 3, 0.2)
	copy(queries.Row(5), []float32{2, -2, 1})
	copy(queries.Row(6), []float32{30, -20, 5})
	weights := make([]float64, rows.Rows)
	for i := range weights {
		weights[i] = math.Pow(10, float64(i%13))
	}
	for layout, move := range layouts {
		for _, sigma := range []float64{0.003, 0.1, 0.5} {
			m := fit(mapped(rows, move), Config{Sigma: sigma, Weights: weights})
			r := referenceOf(m)
			for _, m.summer = range everySum(m.terms, true) {
				wantReference(t, layout, m, r, mapped(queries, move))
			}
		}
	}
}

// A frame about the centres' mean rounds a row and a query that are both far from it, here to one point.
func TestRoundSumsTellRowsApartFarFromTheMean(t *testing.T) {
	m := fit(column(append(slices.Repeat([]float32{1e9}, 300), 0, 5)...), Config{Sigma: 1})
	for _, m.summer = range everySum(m.terms, true) {
		wantReference(t, "near the stray rows", m, referenceOf(m), column(-1, 2, 9))
	}
}

func TestEachTableGetsItsSum(t *testing.T) {
	if testing.Short() {
		t.Skip("needs many rows")
	}
	noise := func(rows, cols int) mat.Matrix { return sheet(seeded(1), rows, cols, 10) }
	flat := noise(300, 6)
	for i := range flat.Rows {
		flat.Set(i, 5, flat.At(i, 0)+flat.At(i, 1))
	}
	for name, c := range map[string]struct {
		rows   mat.Matrix
		config Config
		want   summer
	}{
		"few terms count":      {noise(leastSearched, 8), Config{Sigma: 0.3}, &nearSum{}},
		"wide Gaussians":       {noise(leastSearched, 3), Config{Sigma: 10}, &directSum{}},
		"wide and flat ones":   {noise(300, 3), Config{Estimator: Manifold, K: 4, Dim: 1, Sigma: 10}, &productSum{}},
		"a rim past the bound": {sheet(seeded(1), 2000, 2, 0.1), Config{Estimator: Manifold, K: 8, Dim: 1, Sigma: 0.11}, &directSum{}},
		"a wide table":         {noise(100, 150), Config{Estimator: Manifold, K: 4, Dim: 2, Sigma: 12}, &directSum{}},
		"too wide for lanes":   {noise(40, mostShapedLaneCols+1), Config{Estimator: Manifold, K: 4, Dim: 1, Sigma: 12}, &productSum{}},
		"huge Gaussians":       {noise(20, 140), Config{Estimator: Mixture, Components: 2, Dim: Full, Sigma: 1, Epochs: 1}, &productSum{}},
		"a filled space":       {noise(2100, 5), Config{Estimator: Manifold, K: 16, Dim: 5, Sigma: 0.1}, &directSum{}},
		"a dependent column":   {flat, Config{Estimator: Manifold, K: 16, Dim: 5, Sigma: 0.01}, &directSum{}},
	} {
		m := fit(c.rows, c.config)
		if reflect.TypeOf(m.summer) != reflect.TypeOf(c.want) {
			t.Errorf("%s: the model sums by %T, want %T", name, m.summer, c.want)
		}
		wantReference(t, name, m, referenceOf(m), c.rows.Slice(c.rows.Rows-20, c.rows.Rows))
	}
}

// Terms that are each too small to matter must not be skipped if together they do.
func TestManySmallTermsCount(t *testing.T) {
	const crowd = 3000
	for _, gap := range []float32{4, 5, 5.3, 6} {
		x := column(append(slices.Repeat([]float32{gap}, crowd), 0, 1e5)...)
		m, want := fit(x, Config{Sigma: 1}), math.Log((1+crowd*math.Exp(-square(float64(gap))/2))/(crowd+2)/math.Sqrt(2*math.Pi))
		for _, s := range everySum(m.terms, true) {
			wantNear(t, "the log-density", s.one([]float32{0}), want, 2*skippedShare)
		}
	}
}

func TestExtremesStayFinite(t *testing.T) {
	queries := mat.Of(3, 3, []float32{math.MaxFloat32, -math.MaxFloat32, 0, 1e19, 0, 0, 0, 0, 1e-44})
	for _, sigma := range []float64{MinSigma, 1, MaxSigma} {
		for name, c := range everyKind(sigma) {
			m := fit(sheet(seeded(1), 20, 3, 0.1), c)
			for i, v := range logDensities(m, queries) {
				if math.IsNaN(v) || math.IsInf(v, 0) {
					t.Errorf("%s with σ = %v gives %v at query %d", name, sigma, v, i)
				}
			}
			if c.Estimator == Parzen {
				wantReference(t, name, m, referenceOf(m), queries)
			}
		}
	}
}

func TestManifoldFollowsThePaper(t *testing.T) {
	for layout, move := range layouts {
		if layout == "an outlier" {
			continue // whose own spreads are too unequal for float32's SVD to match
		}
		x := mapped(sheet(seeded(1), 60, 7, 0.05), move)
		m := fit(x, Config{Estimator: Manifold, K: 4, Dim: 4, Sigma: 0.1})
		wantReference(t, layout, m, manifoldReference(x, 4, 0.1), mapped(sheet(seeded(2), 10, 7, 0.05), move))
	}
}

func TestIntegratesToOne(t *testing.T) {
	const side, reach = 60, 1.8
	grid := mat.New(side*side, 2)
	for i := range grid.Rows {
		copy(grid.Row(i), []float32{reach * (2*float32(i/side)/side - 1), reach * (2*float32(i%side)/side - 1)})
	}
	for name, c := range everyKind(0.06) {
		c.Dim, c.Weights = min(c.Dim, 1), slices.Repeat([]float64{1, 5}, 20)
		mass := 0.0
		for _, v := range logDensities(fit(spiral(seeded(1), 40), c), grid) {
			mass += math.Exp(v) * square(2*reach/side)
		}
		wantNear(t, name+"'s mass", mass, 1, 1e-3)
	}
}

func TestLeaveOneOutIsARefit(t *testing.T) {
	for _, layout := range []string{"plain", "far clusters"} {
		x := mapped(sheet(seeded(1), 14, 4, 0.05), layouts[layout])
		all := table{rows: x, weights: slices.Repeat([]float64{1, 3}, 7)}
		all.weights[5] = 1e30
		for _, c := range []Config{{Sigma: 0.3}, {Estimator: Manifold, Sigma: 0.3, K: 4, Dim: 2}} {
			c.Weights = all.weights
			got := make([]float64, x.Rows)
			for i, v := range must(got, fit(x, c).LeaveOneOut(background, got)) {
				others := all.pick(slices.Delete(ints.Range(0, x.Rows), i, i+1))
				c.Weights = others.weights
				want := must(fit(others.rows, c).LogDensity(x.Row(i)))
				wantNear(t, c.Estimator.String()+", "+layout, v, want, promised(want))
			}
		}
	}
}

func TestLeaveOneOutDropsTheRowsOwnGaussian(t *testing.T) {
	for _, c := range []struct {
		rows   int
		config Config
	}{{1100, Config{Sigma: 0.002}}, {2100, Config{Sigma: 0.3}}, {30, everyKind(0.1)["non-local"]}} {
		x := sheet(seeded(1), c.rows, 3, 0.05)
		m, got := fit(x, c.config), make([]float64, c.rows)
		got = must(got, m.LeaveOneOut(background, got))
		for i, r := 0, referenceOf(m); i < c.rows; i += c.rows / 7 {
			want := slices.Delete(slices.Clone(r), i, i+1).logDensity(x.Row(i)) + math.Log(float64(c.rows)/float64(c.rows-1))
			wantNear(t, c.config.Estimator.String(), got[i], want, promised(want))
		}
	}
}

func TestSamplesHaveTheModelsMoments(t *testing.T) {
	const draws = 4000
	for name, c := range everyKind(0.2) {
		c.Weights = slices.Concat([]float64{40}, slices.Repeat([]float64{1}, 19))
		m, drawn := fit(sheet(seeded(1), 20, 4, 0.05), c), mat.New(draws, 4)
		drawn = must(drawn, m.Sample(background, drawn, 1))
		for a := range 4 {
			for b := range a + 1 {
				var want, mean, squares float64
				for _, n := range referenceOf(m) {
					want += n.weight * n.mean[a] * n.mean[b]
					for k, v := range n.lower[b] {
						want += n.weight * v * n.lower[a][k]
					}
				}
				for i := range draws {
					product := float64(drawn.At(i, a) * drawn.At(i, b))
					mean, squares = mean+product/draws, squares+product*product/draws
				}
				wantNear(t, name+"'s moment", mean, want, 4.5*math.Sqrt((squares-mean*mean)/draws))
			}
		}
		first, other := mat.New(300, 4), mat.New(300, 4)
		first, other = must(first, m.WithWorkers(1).Sample(background, first, 1)), must(other, m.Sample(background, other, 2))
		if !slices.Equal(first.Data, drawn.Data[:len(first.Data)]) || slices.Equal(first.Data, other.Data) {
			t.Errorf("%s: samples do not follow the seed alone", name)
		}
	}
}
