package anomaly

import (
	"cmp"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/mat"
)

// beside returns the rows of x with one more column, which comes first.
func beside(first func(i int) float64, x mat.Matrix) mat.Matrix {
	return table(x.Rows, x.Cols+1, func(i, j int) float64 {
		if j == 0 {
			return first(i)
		}
		return float64(x.At(i, j-1))
	})
}

func TestClocksAreToldFromSortedMeasurements(t *testing.T) {
	const rows = 300
	for seed := range uint64(10) {
		rng := newRand(seed)
		sorted := func(draw func() float64) func(int) float64 {
			values := make([]float64, rows)
			for i := range values {
				values[i] = draw()
			}
			slices.Sort(values)
			return func(i int) float64 { return values[i] }
		}
		count, total := func(i int) float64 { return float64(i) }, 0.0
		unrelated := plant(seed, rows, 2)
		sweep := table(rows, 2, func(i, j int) float64 { return math.Sin(float64(i*j)/60) + 0.1*rng.NormFloat64() })
		for name, c := range map[string]struct {
			values func(i int) float64
			others mat.Matrix
			name   string
			origin float64
			window int
			clock  bool
		}{
			"a count":                  {values: count, clock: true},
			"a count with gaps":        {values: func(i int) float64 { return cmp.Or(float64(i*min(i%70/2, 1)), 149.5) }, clock: true},
			"a count downwards":        {values: func(i int) float64 { return -0.1 * float64(i) }, clock: true},
			"a running total":          {values: func(int) float64 { total += 1 + rng.Float64(); return total }, clock: true},
			"a count beside waves":     {values: count, others: sensors(seed, rows).View(0, 0, rows, 2), clock: true},
			"repeated Unix times":      {values: func(i int) float64 { return float64(i / 10) }, origin: 1.8e9, others: sweep, clock: true},
			"times with a late one":    {values: func(i int) float64 { return float64(i - i%100/99*3) }, origin: 1.8e12, clock: true},
			"times of bursts":          {values: sorted(rng.ExpFloat64), name: "ts", origin: 1.8e9, clock: true},
			"the id of sorted rows":    {values: count, others: sweep, name: "rowID", clock: true},
			"any climb in a series":    {values: sorted(rng.ExpFloat64), window: 2, clock: true},
			"a clock that is set late": {values: func(i int) float64 { return float64(i + 1e6*min(i/20, 1)) }, others: sweep, window: 2, clock: true},

			"a ramp to a set point": {values: func(i int) float64 { return float64(min(20+i, 60)) }, window: 2},
			"a warm-up":             {values: func(i int) float64 { return 60 - 40*math.Exp(-float64(i)/50) }, window: 2},
			"a cooling in tenths":   {values: func(i int) float64 { return math.Round(400*math.Exp(-float64(i)/70)) / 10 }, window: 2},
			"a sweep":               {values: count, others: sweep},
			"sorted Gaussian":       {values: sorted(rng.NormFloat64)},
			"sorted uniform":        {values: sorted(rng.Float64), name: "humidity"},
			"sorted whole ages":     {values: sorted(func() float64 { return float64(18 + rng.IntN(70)) })},
			"sorted prices":         {values: sorted(func() float64 { return float64(rng.IntN(2 * rows)) })},
			"sorted latencies":      {values: sorted(rng.ExpFloat64), name: "response_time"},
			"a count that wraps":    {values: func(i int) float64 { return float64(i % 100) }, name: "counter", window: 2},
			"a last wild value":     {values: func(i int) float64 { return rng.Float64() + 1e9*float64(i/(rows-1)) }, window: 2},
		} {
			if c.others.Rows == 0 {
				c.others = unrelated
			}
			config := Config{Columns: []string{c.name, "a", "b"}, Origin: []float64{c.origin, 0, 0}, Window: c.window}
			if got := findClocks(beside(c.values, c.others), config); slices.Equal(got, []int{0}) != c.clock || len(got) > 1 {
				t.Errorf("seed %d, %s: the clocks are %v", seed, name, got)
			}
		}
	}
}

func TestAClockChangesNoScore(t *testing.T) {
	const rows = 200
	count := func(i int) float64 { return float64(i) }
	columns := []string{"id", "a", "b", "c"}
	once := plant(1, rows/2, 3)
	for name, x := range map[string]mat.Matrix{
		"a table":       plant(1, rows, 3),
		"copies":        table(rows, 3, func(i, j int) float64 { return float64(once.At(i/2, j)) }),
		"a slow series": table(rows, 3, func(i, j int) float64 { return math.Sin(float64(i) / float64(7+5*j)) }),
	} {
		file, err := fit(t, beside(count, x), Config{Columns: columns}).MarshalBinary()
		must(t, err)
		d, err := Load(file)
		must(t, err)
		without, later := fit(t, x, Config{}), plant(2, 20, 3)
		want := scoreAll(t, without, later, 0)
		for i, r := range scoreAll(t, d, beside(func(i int) float64 { return 1e30 + count(i) }, later), 4) {
			b := r.Blamed[3]
			if math.Abs(r.Score/want[i].Score-1) > 1e-9 || r.Percentile != want[i].Percentile || b.Name != "id" || b.Share != 0 || b.Expected != b.Value {
				t.Fatalf("%s: got %+v, and without the clock %+v", name, r, want[i])
			}
		}
		if !slices.Equal(d.Clocks(), []int{0}) || math.Abs(d.Threshold()/without.Threshold()-1) > 1e-9 {
			t.Errorf("%s: the clocks are %v, and the threshold is %v, want %v", name, d.Clocks(), d.Threshold(), without.Threshold())
		}
	}
}

func TestClocksAreKeptIfAskedOrAlone(t *testing.T) {
	count := func(i int) float64 { return float64(i) }
	if d := fit(t, beside(count, plant(1, 60, 1)), Config{KeepClocks: true}); !score(t, d, 500, 0.05).Anomaly || d.Clocks() != nil {
		t.Errorf("with KeepClocks, it ignores %v", d.Clocks())
	}
	if d := fit(t, beside(count, mat.New(60, 0)), Config{Window: 1}); !score(t, d, 500).Anomaly {
		t.Error("the only column is ignored")
	}
}

func TestASeriesIgnoresItsClock(t *testing.T) {
	from := func(first float64, x mat.Matrix) mat.Matrix {
		return beside(func(i int) float64 { return first + float64(i) }, x)
	}
	d, later := fit(t, from(0, sensors(1, 200)), Config{Window: 4}), sensors(2, 12)
	later.Set(11, 1, 5)
	got, want := scoreAll(t, d, from(5000, later), 1), scoreAll(t, d, from(0, later), 1)
	if !reflect.DeepEqual(got[3:], want[3:]) || !got[11].Anomaly || got[11].Blamed[0].Column != 2 {
		t.Errorf("got %+v, and at the times of training %+v", got, want)
	}
}
