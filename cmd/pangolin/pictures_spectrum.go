package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/plot"
)

// spectrumSize returns the rows at which to take a spectrum, and how many of its values to show.
func (s subject) spectrumSize() (rows *dataset.Data, values int) {
	values = 30
	for _, m := range s.models {
		values = max(values, 2*m.Dim())
	}
	return pick(s.data, cmp.Or(s.n, 100), s.data.X.Rows), cmp.Or(s.dim, values)
}

// jacobians measures each model at the same rows.
func (s subject) jacobians(ctx context.Context) ([]plot.Jacobians, error) {
	rows, wanted := s.spectrumSize()
	var all []plot.Jacobians
	for _, m := range s.models {
		n, k := rows.X.Rows, min(wanted, m.CodeWidth(), m.Width())
		j := plot.Jacobians{Name: m.name, Values: mat.New(n, k), SquaredNorms: make([]float32, n)}
		err := cmp.Or(m.TangentsBatch(ctx, mat.New(n*k, m.Width()), j.Values, rows), m.JacobianNorms(ctx, j.SquaredNorms, rows))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", m.name, err)
		}
		all = append(all, j)
	}
	return all, nil
}

func (s subject) spectrum(ctx context.Context) (plot.Figure, error) {
	for _, m := range s.models {
		if isEnergy(m.Model) != isEnergy(s.model()) {
			return nil, usagef("the spectra of an energy and an auto-encoder cannot be compared")
		}
	}
	if isEnergy(s.model()) {
		return s.curvatures(ctx)
	}
	all, err := s.jacobians(ctx)
	return plot.Spectrum(all...), err
}

func (s subject) curvatures(ctx context.Context) (plot.Figure, error) {
	rows, wanted := s.spectrumSize()
	var all []plot.Hessians
	for _, m := range s.models {
		h := plot.Hessians{Name: m.name, Values: mat.New(rows.X.Rows, min(wanted, m.Width())), Curvature: m.EnergyModel().Curvature()}
		if err := m.Curvatures(ctx, h.Values, rows); err != nil {
			return nil, fmt.Errorf("%s: %w", m.name, err)
		}
		all = append(all, h)
	}
	return plot.Curvatures(all...), nil
}
