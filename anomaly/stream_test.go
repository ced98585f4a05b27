package anomaly

import (
	"fmt"
	"math"
	"testing"
)

func TestAnyCutOfASeriesGivesTheSameResults(t *testing.T) {
	d, x := fit(t, sensors(1, 150), Config{Window: 5}), sensors(2, 30)
	want := scoreAll(t, d, x, 2)
	for i, r := range want {
		if waits := i < 4; math.IsNaN(r.Score) != waits || waits && (r.Anomaly || r.Blamed[0].Column != -1) {
			t.Errorf("row %d gives %+v", i, r)
		}
	}
	if whole := score(t, d, x.Slice(25, 30).Data...); whole.Score != want[29].Score {
		t.Errorf("the last window scores %v alone, and %v in the series", whole.Score, want[29].Score)
	}

	stream := d.NewStream()
	for _, size := range []int{1, 2, 3, 7} {
		got := newResults(x.Rows, 2)
		for lo := 0; lo < x.Rows; lo += size {
			wantError(t, stream.Score(new(Result), []float32{0, float32(math.NaN()), 0}), ErrValue) // and leaves no trace
			if hi := min(lo+size, x.Rows); size == 1 {
				must(t, stream.Score(&got[lo], x.Row(lo)))
			} else {
				must(t, stream.ScoreBatch(t.Context(), got[lo:hi], x.Slice(lo, hi), nil))
			}
		}
		if stream.Reset(); fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("batches of %d give\n%v, not\n%v", size, got, want)
		}
	}
}

func TestBatchesMayDifferInOrigin(t *testing.T) {
	d, x := fit(t, sensors(1, 150), Config{Window: 5}), sensors(2, 12)
	want, got, stream := scoreAll(t, d, x, 0), newResults(12, 0), d.NewStream()
	moved := table(6, 3, func(i, j int) float64 { return float64(x.At(6+i, j)) - float64(j) })
	must(t, stream.ScoreBatch(t.Context(), got[:6], x.Slice(0, 6), nil))
	must(t, stream.ScoreBatch(t.Context(), got[6:], moved, []float64{0, 1, 2}))
	for i := 4; i < 12; i++ {
		if !(math.Abs(got[i].Score-want[i].Score) < 1e-4) {
			t.Errorf("row %d scores %v, not %v", i, got[i].Score, want[i].Score)
		}
	}
}
