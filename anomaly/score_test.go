package anomaly

import (
	"context"
	"math"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/pangolin-ml/pangolin/mat"
)

// The patch's distance and weights are checked against its definition, minimised by moving weight between pairs of rows.
func TestPatchIsTheMinimumOfItsFormula(t *testing.T) {
	rng := newRand(1)
	for _, size := range [][2]int{{1, 3}, {2, 1}, {5, 2}, {10, 7}} {
		k, width := size[0], size[1]
		x := table(k+1, width, func(int, int) float64 { return rng.NormFloat64() })
		z := x.Row(k)
		cost := func(w []float64) (sum float64) {
			for j := range width {
				gap := float64(z[j])
				for i, weight := range w {
					d := float64(x.At(i, j)) - float64(z[j])
					gap, sum = gap-weight*float64(x.At(i, j)), sum+lambda*weight*weight*d*d
				}
				sum += gap * gap
			}
			return sum
		}
		w := make([]float64, k)
		w[0] = 1
		for step := 0; k > 1 && step < 1500; step++ {
			pair := rng.Perm(k)
			at := func(move float64) float64 {
				moved := slices.Clone(w)
				moved[pair[0]], moved[pair[1]] = moved[pair[0]]+move, moved[pair[1]]-move
				return cost(moved)
			}
			move := (at(-1) - at(1)) / (2 * (at(1) + at(-1) - 2*at(0)))
			w[pair[0]], w[pair[1]] = w[pair[0]]+move, w[pair[1]]-move
		}

		var p patch
		for i := range k {
			p.rows = append(p.rows, x.Row(i))
		}
		got, want := p.distance(z), math.Sqrt(cost(w)/(1+lambda))
		if math.Abs(got-want) > 1e-9 || !slices.EqualFunc(p.weights, w, func(a, b float64) bool { return math.Abs(a-b) < 1e-5 }) {
			t.Errorf("%d×%d: got %v with %v, want %v with %v", k, width, got, p.weights, want, w)
		}
	}
}

func TestThresholdComesFromOtherRows(t *testing.T) {
	for _, plain := range []bool{false, true} {
		d := fit(t, mat.Of(3, 1, []float32{0, 1, 10}), Config{K: 1, Plain: plain, Scaling: identity(1)})
		if got := d.NormalScores(); !slices.Equal(got, []float64{1, 1, 9}) || d.Threshold() != 9 {
			t.Errorf("the scores are %v and the threshold %v", got, d.Threshold())
		}
		if r := score(t, d, 13); r.Score != 3 || r.Anomaly || math.Abs(r.Percentile-200.0/3) > 1e-9 {
			t.Errorf("13 gives %+v", r)
		}
		if r := score(t, d, 20); r.Score != 10 || !r.Anomaly || r.Percentile != 100 {
			t.Errorf("20 gives %+v", r)
		}
	}
}

func TestRateChangesWithoutFitting(t *testing.T) {
	x := plant(1, 199, 4)
	d := fit(t, x, Config{KeepAll: true})
	looser, err := d.WithFalseAlarmRate(0.1)
	must(t, err)
	scores := d.NormalScores()
	if d.Threshold() != scores[199-2] || looser.Threshold() != scores[199-20] {
		t.Errorf("the thresholds %v and %v are not the 2nd and 20th greatest of 199", d.Threshold(), looser.Threshold())
	}
	if refitted := fit(t, x, Config{KeepAll: true, FalseAlarmRate: 0.1}); refitted.Threshold() != looser.Threshold() {
		t.Errorf("fitting again gives %v, not %v", refitted.Threshold(), looser.Threshold())
	}
	for _, rate := range []float64{0, 1, -1, math.NaN()} {
		_, err := d.WithFalseAlarmRate(rate)
		wantError(t, err, ErrConfig, "false-alarm rate")
	}
}

func TestEqualScoresFlagNothing(t *testing.T) {
	same := table(100, 2, func(_, j int) float64 { return 0.1 * float64(j) })
	d := fit(t, same, Config{FalseAlarmRate: 0.9})
	if rate := flagRate(t, d, same); rate != 0 {
		t.Errorf("%v of the rows are flagged", rate)
	}
	if r := score(t, d, 0, 0.1001); !r.Anomaly {
		t.Errorf("a new value gives %+v", r)
	}
}

func TestAStepAcrossTheSurfaceCostsMore(t *testing.T) {
	d := fit(t, table(20, 2, func(i, j int) float64 { return float64(i * j) }), Config{Scaling: identity(2)})
	if along, across := score(t, d, 0, 9.5), score(t, d, 0.5, 9); along.Score > 0.7*across.Score {
		t.Errorf("half a step scores %v along the line and %v across it", along.Score, across.Score)
	}
}

func TestOriginKeepsLargeValuesApart(t *testing.T) {
	x, origin := plant(1, 200, 3), []float64{1.8e9, 0, -7e12}
	plain, moved := fit(t, x, Config{}), fit(t, x, Config{Origin: origin})
	queries := plant(2, 20, 3)
	want, got := scoreAll(t, plain, queries, 1), newResults(20, 1)
	must(t, moved.ScoreBatch(t.Context(), got, queries, origin))
	for i := range got {
		a, b := got[i].Blamed[0], want[i].Blamed[0]
		if math.Abs(got[i].Score-want[i].Score) > 0.01 || a.Value != float64(queries.At(i, a.Column))+origin[a.Column] ||
			a.Column == b.Column && math.Abs(a.Expected-origin[a.Column]-b.Expected) > 0.01 {
			t.Errorf("row %d gives %+v, and without an origin %+v", i, got[i], want[i])
		}
	}
}

func TestExtremeRowsScoreFinite(t *testing.T) {
	d := fit(t, table(60, 3, func(i, j int) float64 { return 1e-30 * float64(i*j%7) }), Config{})
	for _, v := range []float32{math.MaxFloat32, -math.MaxFloat32, 1} {
		r := score(t, d, v, v, v)
		if b := r.Blamed[0]; !r.Anomaly || isNotFinite(r.Score+b.Expected+b.Share) {
			t.Errorf("%v gives %+v", v, r)
		}
	}
}

func TestGoroutinesShareADetector(t *testing.T) {
	d, x := fit(t, plant(1, 100, 6), Config{}), plant(2, 20, 6)
	want, before := scoreAll(t, d, x, 2), x.Clone()
	var group sync.WaitGroup
	for range 16 {
		group.Add(1)
		go func() {
			defer group.Done()
			got := newResults(x.Rows, 2)
			for i := range got {
				if err := d.Score(&got[i], x.Row(i)); err != nil {
					t.Error(err)
				}
			}
			if !reflect.DeepEqual(got, want) {
				t.Error("single rows on many goroutines differ from a batch")
			}
		}()
	}
	if group.Wait(); !slices.Equal(x.Data, before.Data) {
		t.Error("the input changed")
	}
}

func TestBlamingAndStreamingAllocateNothing(t *testing.T) {
	x := sensors(1, 200)
	stream, r, i := fit(t, x, Config{Window: 4}).NewStream(), newResults(1, 3)[0], 0
	next := func() { must(t, stream.Score(&r, x.Row(i))); i++ }
	for range 50 {
		next()
	}
	if n := testing.AllocsPerRun(50, next); n != 0 {
		t.Errorf("a row takes %v allocations", n)
	}
}

func TestBadInput(t *testing.T) {
	x, nan := plant(1, 30, 2), float32(math.NaN())
	for _, c := range []Config{
		{K: -1}, {K: MaxK + 1}, {MaxRows: 1}, {Window: -1}, {Window: math.MaxInt}, {Workers: -1}, {FalseAlarmRate: 1},
		{Scaling: identity(3)}, {Scaling: &Scaling{Centre: []float64{0, 0}, Unit: []float64{1, -1}}},
		{Plain: true, Learn: func(context.Context, mat.Matrix) (Measure, error) { return nil, nil }},
	} {
		_, err := Fit(t.Context(), x, c)
		wantError(t, err, ErrConfig)
	}
	for _, c := range []Config{{Columns: []string{"a"}}, {Origin: []float64{1}}, {Window: 11}} {
		_, err := Fit(t.Context(), x, c)
		wantError(t, err, ErrShape)
	}
	_, err := Fit(t.Context(), x.Slice(0, 1), Config{})
	wantError(t, err, ErrShape, "1 rows", "needs 2")

	d := fit(t, x, Config{Columns: []string{"a", "b"}, Window: 2})
	wantError(t, d.Score(new(Result), []float32{1, 2, 3, nan}), ErrValue, "row 1", `"b"`)
	wantError(t, d.Score(new(Result), []float32{1, 2}), ErrShape, "Stream")
	wantError(t, d.Score(nil, make([]float32, 4)), ErrShape)
	wantError(t, d.ScoreBatch(t.Context(), nil, x, nil), ErrShape)
	wantError(t, d.ScoreBatch(t.Context(), newResults(30, 0), x, []float64{0, math.Inf(1)}), ErrValue, "origin")
}

func BenchmarkScore(b *testing.B) {
	rng := newRand(1)
	noise := table(4000, 30, func(int, int) float64 { return rng.NormFloat64() })
	for name, x := range map[string]mat.Matrix{"noise": noise, "plant": plant(1, 4000, 30)} {
		d := fit(b, x.Slice(0, 3000), Config{})
		for suffix, blamed := range map[string]int{"": 0, "+blame": 2} {
			b.Run(name+suffix, func(b *testing.B) {
				r := newResults(1, blamed)[0]
				for i := 0; b.Loop(); i++ {
					must(b, d.Score(&r, x.Row(3000+i%1000)))
				}
			})
		}
	}
}
