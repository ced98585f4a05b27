package main

import (
	"context"
	"fmt"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/mat"
)

// trained returns a contractive auto-encoder and the rows that it learnt from.
func trained(data source, passes, inputs int, hidden ...int) (*ae.Model, mat.Matrix, error) {
	x, err := data.rows(8192, inputs)
	if err != nil {
		return nil, x, err
	}
	config := tiedSigmoid("cae", 128, hidden...)
	config.Epochs = passes
	model, err := ae.Fit(context.Background(), x, config)
	return model, x, err
}

// oneRow times a query, "encode" or "reconstruct", that is asked a row at a time.
func oneRow(query string, inputs, units int, data source, target float64) line {
	name := fmt.Sprintf("%s/%d-%d/%s", query, inputs, units, data)
	return line{name: name, measure: func(r run) (row, error) {
		model, x, err := trained(data, 1, inputs, units)
		if err != nil {
			return row{}, err
		}
		// With a single row, a kernel that skips zeros would keep its share of the weights in cache.
		x = x.Slice(0, 64)
		ask, dst := model.Encode, make([]float32, units)
		if query == "reconstruct" {
			ask, dst = model.Reconstruct, make([]float32, inputs)
		}
		askAll := func() error {
			for i := range x.Rows {
				if err := ask(dst, x.Row(i)); err != nil {
					return err
				}
			}
			return nil
		}
		if err := askAll(); err != nil {
			return row{}, err
		}
		return r.hold(contest{
			ours:   askAll,
			peer:   script{module: "query", args: args{"query": query, "model": model, "x": x}},
			unit:   microsecondsEach(x.Rows),
			target: target,
			check:  checksum(mat.RowVector(dst)), tolerance: 1e-4,
		})
	}}
}

// tangents times a two-layer encoder's leading tangents. The peer is shown ours,
// and may stop iterating as soon as its own are as near to those of a full SVD.
func tangents(inputs, first, second, count int, target float64) line {
	name := fmt.Sprintf("tangents/%d-%d-%d/top%d/%s", inputs, first, second, count, mnist)
	return line{name: name, measure: func(r run) (row, error) {
		// After only a few passes J's spectrum falls far more steeply than a finished
		// model's, and the problem is an easier one than users will meet.
		passes := 60
		if r.quick {
			passes = 15
		}
		model, x, err := trained(mnist, passes, inputs, first, second)
		if err != nil {
			return row{}, err
		}
		x = x.Slice(0, 48)
		vectors, values := mat.New(x.Rows*count, inputs), mat.New(x.Rows, count)
		solve := func() error { return model.TangentsBatch(context.Background(), vectors, values, x) }
		if err := solve(); err != nil {
			return row{}, err
		}
		return r.hold(contest{
			ours:   solve,
			peer:   script{module: "tangents", args: args{"model": model, "x": x, "ours": vectors, "use_compiler": !r.quick}},
			unit:   rowsPerSecond(x.Rows),
			target: target,
			check:  checksum(values), tolerance: 1e-4,
		})
	}}
}
