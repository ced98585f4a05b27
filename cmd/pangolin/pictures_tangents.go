package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/plot"
	"github.com/pangolin-ml/pangolin/tangentdist"
)

func (s subject) tangents(ctx context.Context) (plot.Figure, error) {
	k, err := s.tangentCount(ctx)
	if err != nil {
		return nil, err
	}
	rows := s.rows(max(16/len(s.models), 1), 1500)
	var sets []plot.NamedTangents
	var names []string
	for _, m := range s.models {
		if m.Model == nil {
			if m, err = s.fitSource(ctx, m.name, k); err != nil {
				return nil, err
			}
		}
		tangents, values := mat.New(rows.X.Rows*k, m.Width()), mat.New(rows.X.Rows, k)
		if err := m.TangentsBatch(ctx, tangents, values, rows); err != nil {
			return nil, fmt.Errorf("%s: %w", m.name, err)
		}
		sets, names = append(sets, plot.NamedTangents{Name: m.name, Tangents: tangents}), append(names, m.name)
	}
	if len(sets) > 1 && s.hasImages() {
		s.console.notef("each image has these columns of tangents: %s", strings.Join(names, ", "))
	}
	return plot.CompareTangents(rows.X, sets, features(s.model(), rows.Origin))
}

// tangentCount returns how many tangents to show at each row.
func (s subject) tangentCount(ctx context.Context) (int, error) {
	switch m := s.model(); {
	case s.dim > 0:
		return s.dim, checkDim(m, s.dim)
	case s.hasImages():
		const most = tangentdist.ImageTangents
		return min(cmp.Or(m.Dim(), m.CodeWidth()), most, m.Width()), nil
	case m.Dim() > 0:
		return m.Dim(), nil
	default:
		return estimateDim(ctx, s.console, m, s.data)
	}
}

// fitSource returns a model of the data whose k tangents are those of local PCA or of images.
func (s subject) fitSource(ctx context.Context, source string, k int) (namedModel, error) {
	method := pangolin.KNN{Tangents: pangolin.ImageTangents{}, Dim: k, Sides: tangentdist.Query, Workers: s.workers}
	name := "image deformations"
	if source == pcaSource {
		const enough = 20 // to see past the noise
		n := min(cmp.Or(s.pcaNeighbors, max(2*k, enough)), s.data.X.Rows)
		method.Tangents, name = pangolin.LocalPCA{Neighbors: n}, "local PCA of "+plural(n, "row")
	}
	unlabelled := *s.data
	unlabelled.Labels = nil
	m, err := pangolin.Train(ctx, &unlabelled, pangolin.Config{Method: method, Scaling: s.model().Scaling()})
	return namedModel{m, name}, err
}
