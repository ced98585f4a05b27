package energy

import "testing"

func TestRepeatsDoNotNarrowSigma(t *testing.T) {
	x := gaussian(seeded(), 40, 20)
	twice := matrixOf(2*x.Rows, x.Cols, func(i, j int) float64 { return float64(x.At(i/2, j)) })
	c := Config{Hidden: []int{8}, Epochs: 1}
	wantNear(t, "Sigma", fit(t, twice, c).Config().Sigma, fit(t, x, c).Config().Sigma, 1e-3)
}
