package pangolin

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/mtc"
)

// ramps returns rows of a time, counted from the origin, and a level that gives the label.
func ramps(rows int, origin float64) *dataset.Data {
	d := &dataset.Data{X: mat.New(rows, 2), Columns: []string{"time", "level"}, Origin: []float64{origin, 0}}
	for i := range rows {
		copy(d.X.Row(i), []float32{float32(1e9 + float64(i) - origin), float32(i%2*10 + i%3)})
		d.Labels = append(d.Labels, []string{"low", "high"}[i%2])
	}
	return d
}

func TestUnlabelledRowsAreMatchedByNameAndOrigin(t *testing.T) {
	train := func(more *dataset.Data) *Model {
		m, err := Train(t.Context(), ramps(4, 1e9), Config{Method: MTC{Config: mtc.Config{Hidden: []int{8}, Pretraining: 1, Epochs: 2}, Unlabeled: more}})
		if err != nil {
			t.Fatal(err)
		}
		return m
	}
	swapped := ramps(40, 1e9-500)
	for i := range swapped.X.Rows {
		slices.Reverse(swapped.X.Row(i))
	}
	slices.Reverse(swapped.Columns)
	slices.Reverse(swapped.Origin)
	swapped.Labels = slices.Repeat([]string{"ignored"}, 40)
	m := train(ramps(40, 1e9))
	want, _ := m.MarshalBinary()
	if got, err := train(swapped).MarshalBinary(); err != nil || !slices.Equal(got, want) {
		t.Errorf("the same rows in another form give another model (%v)", err)
	}
	// Forty seconds have a deviation near 12, and the four with labels only 1.1.
	if spread := m.scaler.spread[0]; math.Abs(float64(spread)-12) > 1 || m.TrainingRows() != 44 {
		t.Errorf("the time's deviation is %v, over %d rows", spread, m.TrainingRows())
	}
}

func TestAClassifierKeepsTheScalingOfItsBase(t *testing.T) {
	base, err := Train(t.Context(), ramps(40, 1e9), Config{Method: AutoEncoder{Hidden: []int{6}, Epochs: 1}})
	if err != nil {
		t.Fatal(err)
	}
	method := MTC{Config: mtc.Config{Dim: 1, Epochs: 100, Rate: 0.05}, Base: base, Tangents: base}
	m, err := Train(t.Context(), ramps(8, 1e9+3), Config{Method: method})
	if err != nil {
		t.Fatal(err)
	}
	all, labels := ramps(8, 1e9-7), make([]string, 8)
	if err := m.ClassifyBatch(t.Context(), labels, mat.Matrix{}, all); err != nil || !slices.Equal(labels, all.Labels) {
		t.Errorf("got %v (%v), want %v", labels, err, all.Labels)
	}
	if !slices.Equal(m.scaler.spread, base.scaler.spread) || m.CodeWidth() != 6 {
		t.Errorf("the spreads are %v and the code is %d wide", m.scaler.spread, m.CodeWidth())
	}
	for name, c := range map[string]Config{"another scaling": {Method: method, Scaling: ScaleNone}, "no auto-encoder": {Method: MTC{Base: m}}} {
		if _, err := Train(t.Context(), all, c); !errors.Is(err, ErrConfig) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
