package main

import (
	"context"
	"fmt"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/mat"
)

func queryLines() []line {
	return []line{
		forward("reconstruct", layer{32, 16, 1}, dense, 10),
		forward("reconstruct", layer{33, 17, 1}, dense, 10),
		forward("reconstruct", layer{33, 17, 16}, dense, 1),
		forward("reconstruct", layer{33, 17, 4096}, dense, 1),
		forward("encode", layer{784, 1000, 1}, mnist, 1.2),
		forward("encode", layer{784, 1000, 1}, dense, 1.2),
		forward("encode", layer{781, 997, 1}, mnist, 1.2),
		forward("encode", layer{781, 997, 1}, dense, 1.2),
		forward("encode", layer{781, 997, 1}, dense, 1).on(oneCore),
		forward("encode", layer{781, 997, 16}, dense, 1),
		forward("encode", layer{781, 997, 4096}, dense, 1),
		forward("reconstruct", layer{784, 1000, 4096}, mnist, 1),
		tangents(784, 1000, 1000, 15, 2),
		tangents(781, 997, 991, 15, 2),
		sampling(layer{781, 997, 2003}, 1),
	}
}

// trained returns a contractive auto-encoder and the rows that it learnt from.
func trained(data source, passes, inputs int, hidden ...int) (*ae.Model, mat.Matrix, error) {
	x, err := data.rows(8192, inputs)
	if err != nil {
		return nil, x, err
	}
	config := tiedSigmoid("cae", 128, hidden...)
	config.Epochs, config.Precision = passes, ae.BFloat16 // only to shorten the wait
	model, err := ae.Fit(context.Background(), x, config)
	return model, x, err
}

// inBatches returns a call that asks about all of x, so many rows at a time, by the form of the query that suits.
func inBatches(x mat.Matrix, batch int, one func(row []float32) error, many func(rows mat.Matrix) error) func() error {
	return func() (err error) {
		for i := 0; i < x.Rows && err == nil; i += batch {
			if batch == 1 {
				err = one(x.Row(i))
			} else {
				err = many(x.Slice(i, i+batch))
			}
		}
		return err
	}
}

// queryRows is how many rows a query line goes round. With a single one, a kernel
// that skips zeros would keep its share of the weights in cache.
func queryRows(batch int) int { return max(64, batch) }

// A forwardPass is our side of a line that encodes or reconstructs.
type forwardPass struct {
	contest
	model *ae.Model
	x     mat.Matrix
}

func newForwardPass(query string, l layer, data source) (p forwardPass, err error) {
	if p.model, p.x, err = trained(data, 1, l.inputs, l.units); err != nil {
		return p, err
	}
	one, many, dst := p.model.Encode, p.model.EncodeBatch, mat.New(l.batch, l.units)
	if query == "reconstruct" {
		one, many, dst = p.model.Reconstruct, p.model.ReconstructBatch, mat.New(l.batch, l.inputs)
	}
	p.x = p.x.Slice(0, queryRows(l.batch))
	p.ours = inBatches(p.x, l.batch,
		func(row []float32) error { return one(dst.Data, row) },
		func(rows mat.Matrix) error { return many(context.Background(), dst, rows) })
	err = p.ours()
	p.unit, p.check, p.tolerance = microsecondsEach(p.x.Rows), checksum(dst), 1e-4
	return p, err
}

// forward times a query, "encode" or "reconstruct".
func forward(query string, l layer, data source, target float64) line {
	return line{name: fmt.Sprintf("%s/%v/%s", query, l, data), measure: func(r run) (row, error) {
		p, err := newForwardPass(query, l, data)
		if err != nil {
			return row{}, err
		}
		if data == dense && query == "encode" && l.batch > 1 {
			p.flops = 2 * float64(l.inputs*l.units*p.x.Rows)
		}
		arguments := args{"query": query, "model": p.model, "x": p.x, "batch": l.batch}
		if p.target, p.peer = target, (script{module: "query", args: arguments}); l.batch > 1 {
			p.secondPeer = script{module: "autoencoder", args: arguments}
		}
		return r.hold(p.contest)
	}}
}

// sampling times short walks from the landmarks, one for each row of the batch.
func sampling(l layer, target float64) line {
	return line{name: fmt.Sprintf("sample/%v/%s", l, mnist), measure: func(r run) (row, error) {
		model, _, err := trained(mnist, 3, l.inputs, l.units)
		if err != nil {
			return row{}, err
		}
		config, dst := ae.SampleConfig{Moves: 4, Step: 0.5}, mat.New(l.batch, l.inputs)
		sample := func() error { return model.Sample(context.Background(), dst, mat.Matrix{}, config) }
		if err := sample(); err != nil {
			return row{}, err
		}
		return r.hold(contest{
			ours:   sample,
			peer:   script{module: "autoencoder", args: args{"query": "sample", "model": model, "count": dst.Rows, "moves": config.Moves, "step": config.Step}},
			unit:   rowsPerSecond(dst.Rows),
			target: target,
			check:  totalVariance(dst), tolerance: 0.03, // each side draws its own noise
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
			peer:   script{module: "tangents", family: "tangents", args: args{"model": model, "x": x, "ours": vectors, "use_compiler": !r.quick}},
			unit:   rowsPerSecond(x.Rows),
			target: target,
			check:  checksum(values), tolerance: 1e-4,
		})
	}}
}
