package anomaly

import (
	"math"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/mat"
)

// injectFaults moves one value of each row of x by some deviations of its column, either
// way. It returns how often that column is blamed first, and the median error of the
// expected value, in deviations.
func injectFaults(t *testing.T, train, x mat.Matrix, size float64) (right, miss float64) {
	rng, faulty, columns := newRand(5), x.Clone(), make([]int, x.Rows)
	var varying []int
	deviations := make([]float64, x.Cols)
	for j := range deviations {
		if deviations[j] = deviation(train, j); deviations[j] > 0 {
			varying = append(varying, j)
		}
	}
	for i := range columns {
		j := varying[rng.IntN(len(varying))]
		columns[i] = j
		faulty.Row(i)[j] += float32(math.Copysign(size*deviations[j], rng.NormFloat64()))
	}
	var misses []float64
	for i, r := range scoreAll(t, fit(t, train, Config{}), faulty, 1) {
		if b, j := r.Blamed[0], columns[i]; b.Column == j && b.Value == float64(faulty.At(i, j)) {
			misses = append(misses, math.Abs(b.Expected-float64(x.At(i, j)))/deviations[j])
		}
	}
	slices.Sort(misses)
	return float64(len(misses)) / float64(x.Rows), misses[len(misses)/2]
}

func TestBlameFindsTheFaultyColumn(t *testing.T) {
	skipIfShort(t)
	// A fault of one deviation mostly stays within its column's range.
	for _, size := range []float64{1, 3, 1e6} {
		right, miss := injectFaults(t, plant(1, 2000, 12), plant(2, 500, 12), size)
		if t.Logf("%v deviations: %.1f%% right, expected within %.3f", size, 100*right, miss); right < 0.9 || miss > 0.1 {
			t.Errorf("for faults of %v deviations, %v are blamed rightly, and the expected value is off by %v", size, right, miss)
		}
	}
}

func TestTwoFaultsAreBothBlamed(t *testing.T) {
	train, row := plant(1, 300, 10), plant(2, 1, 10).Data
	row[7] += float32(6 * deviation(train, 7))
	row[2] -= float32(4 * deviation(train, 2))
	r := newResults(1, 99)[0]
	must(t, fit(t, train, Config{Columns: []string{"a", "b", "c", "d", "e", "f", "g", "h", "i", "j"}}).Score(&r, row))
	if b := r.Blamed; len(b) != 10 || b[0].Name != "h" || b[1].Name != "c" || b[0].Share < b[1].Share || b[1].Share < 2*b[2].Share {
		t.Errorf("the blame is %+v", b)
	}
}

func TestBlameInAWindowSaysWhen(t *testing.T) {
	for _, width := range []int{1, 3} {
		series := sensors(2, 8).View(0, 0, 8, width).Clone()
		was := series.At(5, 0)
		series.Set(5, 0, -was) // a usual value, at the wrong time
		r := score(t, fit(t, sensors(1, 400).View(0, 0, 400, width), Config{Window: 8}), series.Data...)
		if b := r.Blamed[0]; !r.Anomaly || b.Column != 0 || b.Lag != 2 || math.Abs(b.Expected-float64(was)) > 0.15 {
			t.Errorf("with %d columns, %v turned to %v gives %+v", width, was, -was, r)
		}
	}
}
