package pangolin

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
)

var quickEnergy = Config{Method: Energy{Hidden: []int{6}, Dim: 2, Epochs: 2}}

func TestEnergyOfALineInMixedUnits(t *testing.T) {
	if testing.Short() {
		t.Skip("trains to convergence")
	}
	data := &dataset.Data{X: mat.New(200, 2)}
	for i := range data.X.Rows {
		copy(data.X.Row(i), []float32{float32(i), 5000 - 30*float32(i)})
	}
	m := reload(t, train(t, data, Config{Method: Energy{Hidden: []int{24}, Dim: 1, Epochs: 200}}))
	on, off := []float32{100, 2000}, []float32{110, 2300}

	energies := make([]float64, 2)
	must(t, m.EnergyBatch(t.Context(), energies, &dataset.Data{X: mat.Of(2, 2, slices.Concat(on, off))}))
	if energies[1] < energies[0]+0.3 {
		t.Errorf("the energy is %v on the line, and %v off it", energies[0], energies[1])
	}
	denoised, tangent, curvatures := make([]float32, 2), mat.New(1, 2), mat.New(1, 2)
	if must(t, m.Reconstruct(denoised, off)); !near(denoised, on, 0.05) {
		t.Errorf("%v is denoised to %v, want %v", off, denoised, on)
	}
	must(t, m.Tangents(tangent, make([]float32, 1), on))
	if slope := tangent.At(0, 1) / tangent.At(0, 0); math.Abs(float64(slope)+30) > 3 {
		t.Errorf("the tangent's slope is %v", slope)
	}
	must(t, m.Curvatures(t.Context(), curvatures, &dataset.Data{X: mat.RowVector(on)}))
	if c := float32(m.EnergyModel().Curvature()); !near([]float32{curvatures.Data[0] / c, curvatures.Data[1] / c}, []float32{0, 1}, 0.25) {
		t.Errorf("the curvatures are %v, and C is %v", curvatures.Data, c)
	}

	var samples dataset.Data
	must(t, m.Sample(t.Context(), &samples, 50, SampleConfig{Moves: 20}))
	for i := range samples.X.Rows {
		if gap := samples.At(i, 1) - (5000 - 30*samples.At(i, 0)); math.Abs(gap) > 400 {
			t.Errorf("the sample %v is %v off the line", samples.X.Row(i), gap)
		}
	}
}

func TestAnEnergyIsNoDensity(t *testing.T) {
	data := labelled(30)
	m := train(t, data, quickEnergy)
	_, err := m.LogDensity(data.X.Row(0))
	wantError(t, err, ErrKind, "normalised")
	wantError(t, m.Sample(t.Context(), new(dataset.Data), 1, SampleConfig{Step: 1}), ErrConfig, "Step")

	energies, mean := make([]float64, 30), 0.0
	must(t, m.EnergyBatch(t.Context(), energies, data))
	for _, v := range energies {
		mean += v / 30
	}
	e := evaluate(t, m, data, data)
	text, err := json.Marshal(e)
	if err != nil || strings.Contains(string(text), "density") || !agree(e.MeanEnergy, mean) || e.Reconstruction == nil || m.Classes() != nil {
		t.Errorf("got %s, error %v, want a mean energy of %v", text, err, mean)
	}
}

func TestAnEnergyLendsItsTangents(t *testing.T) {
	data := labelled(30)
	source := train(t, data, quickEnergy)
	m := reload(t, train(t, data, Config{Method: KNN{K: 1, Tangents: source}, Scaling: ScaleUnit}))
	got, want := mat.New(2, 4), mat.New(2, 4)
	must(t, m.Tangents(got, make([]float32, 2), data.X.Row(5)))
	must(t, source.Tangents(want, make([]float32, 2), data.X.Row(5)))
	if settings, _ := m.KNN(); !near(got.Data, want.Data, 1e-2) || settings.Tangents.(*Model).Kind() != "energy" || evaluate(t, m, data).Errors != 0 {
		t.Errorf("tangents %v, want %v", got.Data, want.Data)
	}
}
