package pangolin

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/natural"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
)

// An Evaluation measures how well a model fits some rows. The zero Evaluation
// covers none. The parts that do not apply to the model stay nil.
type Evaluation struct {
	Rows int `json:"rows"`
	*Reconstruction
	*Classification
	*Likelihood
	*Elevation
	*Detection

	// NormalLabel says how to read the labels for a detector, as in [Anomalies].
	NormalLabel string `json:"-"`
}

// Reconstruction is the part of an [Evaluation] for an auto-encoder or an energy.
type Reconstruction struct {
	// MSE is the mean squared difference between a value and its
	// reconstruction, in the input's units.
	MSE float64 `json:"reconstruction_mse"`
	// ScaledMSE is the same after scaling, where no column's units outweigh
	// the others.
	ScaledMSE float64 `json:"scaled_reconstruction_mse"`
}

// Classification is the part of an [Evaluation] for a model that classifies.
type Classification struct {
	Errors    int     `json:"errors"`
	ErrorRate float64 `json:"error_rate"`
	// Classes lists the model's, and any other labels that the rows had.
	Classes []ClassCounts `json:"classes"`
}

// Likelihood is the part of an [Evaluation] for a normalised density.
type Likelihood struct {
	MeanLogDensity float64 `json:"mean_log_density"`
}

// Elevation is the part of an [Evaluation] for an energy.
type Elevation struct {
	// MeanEnergy compares sets of rows under one model, and never two models.
	MeanEnergy float64 `json:"mean_energy"`
}

// ClassCounts tells how one class fared.
type ClassCounts struct {
	Label     string `json:"label"`
	Rows      int    `json:"rows"`      // that have the label
	Errors    int    `json:"errors"`    // those of them that were given another
	Predicted int    `json:"predicted"` // all that were given this one
}

// Evaluate adds the rows of data to those that e covers, so that a stream can
// be measured a batch at a time. A model that classifies needs data.Labels,
// but a density or a detector may do without them in every batch. An error leaves e as it was.
func (m *Model) Evaluate(ctx context.Context, e *Evaluation, data *dataset.Data) error {
	if e == nil {
		return fmt.Errorf("%w: the evaluation is nil", ErrShape)
	}
	in, err := m.input(data)
	if err != nil || data.X.Rows == 0 {
		return err
	}
	next := Evaluation{Rows: e.Rows + data.X.Rows, NormalLabel: e.NormalLabel}
	if r, ok := m.estimator.(reconstructor); ok {
		if next.Reconstruction, err = m.reconstruction(ctx, r, *e, in); err != nil {
			return err
		}
	}
	switch m.estimator.(type) {
	case gaussians:
		next.Likelihood = new(Likelihood)
		next.MeanLogDensity, err = meanWith(ctx, cmp.Or(e.Likelihood, next.Likelihood).MeanLogDensity, e.Rows, data, m.LogDensityBatch)
	case detector:
		next.Detection, err = m.detection(ctx, *e, data)
	case potential:
		next.Elevation = new(Elevation)
		next.MeanEnergy, err = meanWith(ctx, cmp.Or(e.Elevation, next.Elevation).MeanEnergy, e.Rows, data, m.EnergyBatch)
	}
	if err != nil {
		return err
	}
	// The first batch settles whether a density's classes are measured.
	unlabelled := next.Likelihood != nil && e.Classification == nil && (e.Rows > 0 || data.Labels == nil)
	if len(m.schema.Classes) > 0 && !unlabelled {
		if next.Classification, err = m.classification(ctx, *e, data); err != nil {
			return err
		}
	}
	*e = next
	return nil
}

// meanWith returns the mean of what query gives for data, together with the earlier rows of a known mean.
func meanWith(ctx context.Context, mean float64, rows int, data *dataset.Data, query func(context.Context, []float64, *dataset.Data) error) (float64, error) {
	values := make([]float64, data.X.Rows)
	if err := query(ctx, values, data); err != nil {
		return 0, err
	}
	sum := mean * float64(rows)
	for _, v := range values {
		sum += v
	}
	return sum / float64(rows+len(values)), nil
}

// reconstruction measures the earlier rows and those of in together.
func (m *Model) reconstruction(ctx context.Context, e reconstructor, earlier Evaluation, in *input) (*Reconstruction, error) {
	var r mat.Matrix
	squares := make([]float64, m.Width()) // of each column's scaled errors
	err := in.each(ctx, func(z mat.Matrix, _, _ int) error {
		r.Resize(z.Rows, z.Cols)
		if err := e.ReconstructBatch(ctx, r, z); err != nil {
			return err
		}
		for i := range z.Rows {
			reconstructed := r.Row(i)
			for j, v := range z.Row(i) {
				d := float64(v)
				if m.scaler.spread[j] != 0 { // otherwise the reconstruction is the constant
					d -= float64(reconstructed[j])
				}
				squares[j] += d * d
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}

	var sum, scaledSum float64
	if earlier.Reconstruction != nil {
		sum, scaledSum = earlier.MSE*float64(earlier.Rows), earlier.ScaledMSE*float64(earlier.Rows)
	}
	for j, s := range squares {
		s /= float64(m.Width())
		scale := float64(m.scaler.scale[j])
		sum += s / (scale * scale)
		scaledSum += s
	}
	rows := float64(earlier.Rows + in.x.Rows)
	return &Reconstruction{MSE: sum / rows, ScaledMSE: scaledSum / rows}, nil
}

// classification counts the earlier rows and those of data together.
func (m *Model) classification(ctx context.Context, earlier Evaluation, data *dataset.Data) (*Classification, error) {
	if data.Labels == nil {
		return nil, fmt.Errorf("%w: the data has no labels to compare the model's with", ErrColumn)
	}
	given := make([]string, data.X.Rows)
	if err := m.ClassifyBatch(ctx, given, mat.Matrix{}, data); err != nil {
		return nil, err
	}

	counts := map[string]*ClassCounts{}
	for _, label := range slices.Concat(m.schema.Classes, data.Labels) {
		if counts[label] == nil {
			counts[label] = &ClassCounts{Label: label}
		}
	}
	if earlier.Classification != nil {
		for _, class := range earlier.Classes {
			counts[class.Label] = &class
		}
	}
	for i, label := range data.Labels {
		counts[label].Rows++
		counts[given[i]].Predicted++
		if given[i] != label {
			counts[label].Errors++
		}
	}
	var c Classification
	for _, label := range slices.SortedFunc(maps.Keys(counts), natural.Compare) {
		c.Classes = append(c.Classes, *counts[label])
		c.Errors += counts[label].Errors
	}
	c.ErrorRate = float64(c.Errors) / float64(earlier.Rows+data.X.Rows)
	return &c, nil
}
