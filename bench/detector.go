package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/pangolin-ml/pangolin/anomaly"
	"github.com/pangolin-ml/pangolin/mat"
)

// The peer is a k-NN detector made of scikit-learn's parts. Ours finds the same
// neighbours and then does more with them, so the check comes from its Plain form.
const detectorRows, detectorCols = 3000, 30

func detectorLines() []line {
	return []line{detectorScores(1, 10), detectorScores(2003, 2), detectorTraining(2)}
}

func detectorScores(batch int, target float64) line {
	name := fmt.Sprintf("detector/score/%dx%d/batch%d/%s", detectorRows, detectorCols, batch, dense)
	return line{name: name, measure: func(r run) (row, error) {
		ctx := context.Background()
		x, queries := randomRows(detectorRows, detectorCols), randomRows(queryRows(batch), detectorCols)
		d, err := anomaly.Fit(ctx, x, anomaly.Config{})
		plain, errPlain := anomaly.Fit(ctx, x, anomaly.Config{Plain: true})
		if err := cmp.Or(err, errPlain); err != nil {
			return row{}, err
		}
		results, scores := make([]anomaly.Result, queries.Rows), make([]float64, queries.Rows)
		if err := plain.ScoreBatch(ctx, results, queries, nil); err != nil {
			return row{}, err
		}
		for i, result := range results {
			scores[i] = result.Score
		}

		scoring := func(blamed int) func() error {
			results := make([]anomaly.Result, batch)
			for i := range results {
				results[i].Blamed = make([]anomaly.Blame, blamed)
			}
			return inBatches(queries, batch,
				func(row []float32) error { return d.Score(&results[0], row) },
				func(rows mat.Matrix) error { return d.ScoreBatch(ctx, results, rows, nil) })
		}
		unit := rowsPerSecond(queries.Rows)
		if batch == 1 {
			unit = microsecondsEach(queries.Rows)
		}
		return r.hold(contest{
			ours:   scoring(0),
			peer:   script{module: "detector", args: args{"x": x, "k": anomaly.DefaultK, "queries": queries, "batch": batch}},
			unit:   unit,
			target: target,
			check:  wideChecksum(scores), tolerance: 1e-4,
			asides: []aside{{scoring(2), func(_, rate float64) string { return unit(rate) + " with two columns blamed" }}},
		})
	}}
}

// detectorTraining times all that leads to a threshold. The peer sets no rows aside.
func detectorTraining(target float64) line {
	return line{name: fmt.Sprintf("detector/train/%dx%d/%s", detectorRows, detectorCols, dense), measure: func(r run) (row, error) {
		x := randomRows(detectorRows, detectorCols)
		plain, err := anomaly.Fit(context.Background(), x, anomaly.Config{Plain: true})
		if err != nil {
			return row{}, err
		}
		fitting := func(c anomaly.Config) func() error {
			return func() error { _, err := anomaly.Fit(context.Background(), x, c); return err }
		}
		return r.hold(contest{
			ours:   fitting(anomaly.Config{KeepAll: true}),
			peer:   script{module: "detector", args: args{"x": x, "k": anomaly.DefaultK}},
			unit:   milliseconds,
			target: target,
			check:  plain.Threshold(), tolerance: 1e-4,
			asides: []aside{{fitting(anomaly.Config{}), func(_, rate float64) string { return milliseconds(rate) + " with the default screening" }}},
		})
	}}
}
