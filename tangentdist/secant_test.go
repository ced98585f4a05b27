package tangentdist

import (
	"errors"
	"testing"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/mat"
)

// A linear auto-encoder reads along its encoder's weights, and writes along its decoder's.
func TestStepTurnsTangentsOntoTheManifold(t *testing.T) {
	rows := gaussianRows(1, 16, 5)
	encoder := must(ae.Fit(t.Context(), rows, ae.Config{Hidden: []int{1}, Activation: ae.Linear, Weights: ae.Untied, Epochs: 1}))(t)
	ends := mat.New(2, 5)
	if err := encoder.DecodeBatch(t.Context(), ends, mat.Of(2, 1, []float32{0, 1})); err != nil {
		t.Fatal(err)
	}
	writes := widen(ends.Row(1))
	for j, v := range ends.Row(0) {
		writes[j] -= float64(v)
	}
	for step, want := range map[float64][]float64{0: writes, Off: widen(encoder.Filters().Data)} {
		m := must(Fit(t.Context(), rows, nil, Config{Source: encoder, Dim: 1, Step: step}))(t)
		got := mat.New(1, 5)
		if err := m.Tangents(got, make([]float32, 1), rows.Row(3)); err != nil {
			t.Fatal(err)
		}
		if sine := reject(widen(got.Data), span([][]float64{want})); sine > 1e-4 || !near(dot(widen(got.Data), widen(got.Data)), 1, 1e-5) {
			t.Errorf("Step %v: the tangent is %v, want %v", step, got.Data, want)
		}
	}
	for _, c := range []Config{{Step: 1}, {Source: encoder, Step: -2}} {
		if _, err := Fit(t.Context(), rows, nil, c); !errors.Is(err, ErrConfig) {
			t.Errorf("Step %v: got %v", c.Step, err)
		}
	}
}

func TestTheDefaultStepFollowsTheSpread(t *testing.T) {
	if got := defaultStep(mat.Of(2, 2, []float32{1e6 - 30, 40, 1e6 + 30, -40})); !near(got, 2.5, 1e-9) {
		t.Errorf("got %v, want a twentieth of 50", got)
	}
}
