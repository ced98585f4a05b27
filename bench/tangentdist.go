package main

import (
	"context"
	"fmt"

	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/tangentdist"
)

func tangentLines() []line {
	digits, smallDigits := mnistCorpus(60_000, 784, 10_000), uspsCorpus(6291, 256, 2007)
	return []line{
		digits.tangentSearch("image", 10_000, imagePlanes(28), 5),
		smallDigits.tangentSearch("image", 1, imagePlanes(16), 1),
		uspsCorpus(6291, 251, 2007).tangentSearch("pca", 2007, localPlanes(10, 20), 1),
	}
}

// planes returns our settings for a source of tangents, and the peer's.
type planes func() (tangentdist.Config, args, error)

func imagePlanes(side int) planes {
	return func() (tangentdist.Config, args, error) {
		image, err := tangentdist.NewImage(tangentdist.ImageConfig{Height: side, Width: side})
		if err != nil {
			return tangentdist.Config{}, nil, err
		}
		return tangentdist.Config{Source: image}, args{"side": side, "blur": image.Config().Blur, "sigma": image.Config().Sigma}, nil
	}
}

func localPlanes(dim, neighbors int) planes {
	return func() (tangentdist.Config, args, error) {
		return tangentdist.Config{Dim: dim, Neighbors: neighbors}, args{"dim": dim, "neighbors": neighbors}, nil
	}
}

// tangentSearch times two-sided tangent k-NN, with the queries' own tangents counted.
func (c corpus) tangentSearch(source string, batch int, planes planes, target float64) line {
	const shortlist, peerBlock = 100, 1000
	return line{name: fmt.Sprintf("tangent-knn/%s/batch%d/%s", source, batch, c.name), measure: func(r run) (row, error) {
		x, queries, err := c.load()
		if err != nil {
			return row{}, err
		}
		config, peerPlanes, err := planes()
		if err != nil {
			return row{}, err
		}
		config.Shortlist, queries = shortlist, queries.Slice(0, queryRows(batch))
		model, err := tangentdist.Fit(context.Background(), x, nil, config)
		if err != nil {
			return row{}, err
		}
		lists := make([][]knn.Neighbor, batch)
		search := inBatches(queries, batch,
			func(q []float32) (err error) { lists[0], err = model.Search(lists[0], q, neighbourCount); return err },
			func(q mat.Matrix) (err error) {
				lists, err = model.SearchBatch(context.Background(), lists, q, neighbourCount)
				return err
			})
		if err := search(); err != nil {
			return row{}, err
		}
		theirs := queries.Slice(0, min(queries.Rows, peerBlock))
		return r.hold(contest{
			ours: search,
			peer: script{module: "tangentdist", args: args{
				"rows": x, "queries": theirs, "batch": min(batch, peerBlock), "source": source, "planes": peerPlanes,
				"penalty": max(0, model.Config().Penalty), "shortlist": shortlist, "k": neighbourCount,
			}},
			peerShare: float64(theirs.Rows) / float64(queries.Rows),
			unit:      microsecondsEach(queries.Rows),
			target:    target,
			check:     distanceChecksum(lists[:min(batch, peerBlock)]), tolerance: 1e-4,
		})
	}}
}
