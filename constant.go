package pangolin

import (
	"math"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/mat"
)

// A columnSplit keeps constant columns from a density's estimator. Along them the
// likelihood grows without bound as σ falls, so they would narrow every Gaussian.
type columnSplit struct{ varying, constant []int }

func splitColumns(s *scaler) columnSplit {
	var c columnSplit
	for j, spread := range s.spread {
		if spread == 0 {
			c.constant = append(c.constant, j)
		} else {
			c.varying = append(c.varying, j)
		}
	}
	if c.varying == nil { // the estimator needs some
		return columnSplit{varying: c.constant}
	}
	return c
}

// check refuses scaled rows that are not finite, before narrow hides or moves the fault.
func (c columnSplit) check(z mat.Matrix) error {
	if c.constant == nil {
		return nil
	}
	return check.Finite(z)
}

// narrow moves the varying columns of z to its left, and returns a view of them.
func (c columnSplit) narrow(z mat.Matrix) mat.Matrix {
	if c.constant == nil {
		return z
	}
	for i := range z.Rows {
		row := z.Row(i)
		for k, j := range c.varying {
			row[k] = row[j]
		}
	}
	return z.View(0, 0, z.Rows, len(c.varying))
}

// widen undoes narrow, with 0 in the constant columns.
func (c columnSplit) widen(z mat.Matrix) {
	if c.constant == nil {
		return
	}
	for i := range z.Rows {
		row := z.Row(i)
		for k := len(c.varying) - 1; k >= 0; k-- {
			row[c.varying[k]] = row[k]
		}
		for _, j := range c.constant {
			row[j] = 0
		}
	}
}

// logDensity returns that of a scaled row's constant columns, each under N(0, σ²).
func (c columnSplit) logDensity(z []float32, sigma float64) float64 {
	squares := 0.0
	for _, j := range c.constant {
		squares += float64(z[j]) * float64(z[j])
	}
	return -(squares/(sigma*sigma) + float64(len(c.constant))*math.Log(2*math.Pi*sigma*sigma)) / 2
}
