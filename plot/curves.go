package plot

import "github.com/pangolin-ml/pangolin/mat"

// Loss charts the loss after each epoch. heldOut may be nil, and NaN leaves a
// gap. The scale is logarithmic if the loss is positive and changes more than
// tenfold.
func Loss(training, heldOut []float64) Chart {
	c := Chart{
		Title:  "Loss during training",
		X:      Axis{Label: "epoch", Scale: Count},
		Y:      Axis{Label: "loss"},
		Series: []Series{{Name: "training", Y: training}},
	}
	if s := spanOf(heldOut); s.lo <= s.hi {
		c.Series = append(c.Series, Series{Name: "held out", Y: heldOut})
	}
	if all := spanOf(training, heldOut); all.lo > 0 && all.hi > 10*all.lo {
		c.Y.Scale = Log
	}
	return c
}

// Jacobians describes one model's Jacobian J at some points.
type Jacobians struct {
	Name         string
	Values       mat.Matrix // each point's leading singular values, largest first
	SquaredNorms []float32  // each point's ‖J‖², the sum of all their squares
}

// Shares returns, at index k, the share of ‖J‖² that the first k+1 singular
// values hold, with both summed over the points.
func (j Jacobians) Shares() []float64 {
	total := 0.0
	for _, v := range j.SquaredNorms {
		total += float64(v)
	}
	shares, held := make([]float64, j.Values.Cols), 0.0
	for k := range shares {
		for i := range j.Values.Rows {
			v := float64(j.Values.At(i, k))
			held += v * v
		}
		shares[k] = held / total
	}
	return shares
}

// Spectrum charts each model's mean singular values, and beside them their
// [Jacobians.Shares]. A model that has found a surface of d dimensions shows a
// step after d values.
func Spectrum(models ...Jacobians) Panels {
	values := Chart{X: Axis{Label: "k", Scale: Count}, Y: Axis{Label: "mean singular value k", Zero: true}, Width: 520, Height: 380}
	shares := values
	shares.Y.Label = "% of squared norm in the first k"
	for _, m := range models {
		percent := m.Shares()
		for k := range percent {
			percent[k] *= 100
		}
		values.Series = append(values.Series, Series{Y: columnMeans(m.Values), Mark: JoinedPoints})
		shares.Series = append(shares.Series, Series{Name: m.Name, Y: percent, Mark: JoinedPoints})
	}
	return Panels{Title: "Spectrum of the encoder's Jacobian", Charts: []Chart{values, shares}}
}

// Hessians describes one energy's Hessian at some points.
type Hessians struct {
	Name      string
	Values    mat.Matrix // each point's least eigenvalues, in rising order
	Curvature float64    // C, the value that they should have across the data's surface
}

// Curvatures charts each energy's mean eigenvalues, as shares of its C. One that
// has found a surface of d dimensions shows d values near 0, and the rest near 1.
func Curvatures(energies ...Hessians) Chart {
	c := Chart{Title: "Spectrum of the energy's Hessian", X: Axis{Label: "k", Scale: Count}, Y: Axis{Label: "mean eigenvalue k, over C", Zero: true}}
	for _, e := range energies {
		shares := columnMeans(e.Values)
		for k := range shares {
			shares[k] /= e.Curvature
		}
		c.Series = append(c.Series, Series{Name: e.Name, Y: shares, Mark: JoinedPoints})
	}
	return c
}

func columnMeans(m mat.Matrix) []float64 {
	means := make([]float64, m.Cols)
	for i := range m.Rows {
		for j, v := range m.Row(i) {
			means[j] += float64(v)
		}
	}
	for j := range means {
		means[j] /= float64(m.Rows)
	}
	return means
}
