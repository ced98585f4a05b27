package main

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/spatial/kdtree"

	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
)

func gonum() string { return goLibrary("gonum", "gonum.org/v1/gonum") }

func (p product) besideGonum() line {
	return line{name: fmt.Sprint("gonum/", p), measure: func(r run) (row, error) {
		c, a, b := p.contest(1)
		dst, transposes := mat.New(p.m, p.n), map[byte]blas.Transpose{'n': blas.NoTrans, 't': blas.Trans}
		multiply := func() error {
			blas32.Gemm(transposes[p.form[0]], transposes[p.form[1]], 1, general(a), general(b), 0, general(dst))
			return nil
		}
		multiply()
		c.goPeers = []goPeer{{gonum(), "Gemm", multiply, checksum(dst)}}
		return r.hold(c)
	}}
}

func general(m mat.Matrix) blas32.General {
	return blas32.General{Rows: m.Rows, Cols: m.Cols, Stride: m.Stride, Data: m.Data}
}

// encodingBesideGonum times one row at a time, beside a matrix-vector product and a loop.
func encodingBesideGonum(l layer) line {
	return line{name: fmt.Sprintf("gonum/encode/%v/%s", l, dense), measure: func(r run) (row, error) {
		p, err := newForwardPass("encode", l, dense)
		if err != nil {
			return row{}, err
		}
		encoder, _ := p.model.Layers()
		weights, code := general(p.model.Filters()), mat.New(1, l.units)
		vector := func(v []float32) blas32.Vector { return blas32.Vector{N: len(v), Inc: 1, Data: v} }
		encode := inBatches(p.x, 1, func(row []float32) error {
			copy(code.Data, encoder[0].Bias)
			blas32.Gemv(blas.NoTrans, 1, weights, vector(row), 1, vector(code.Data))
			for j, sum := range code.Data {
				code.Data[j] = float32(1 / (1 + math.Exp(float64(-sum))))
			}
			return nil
		}, nil)
		encode()
		p.target, p.goPeers = 1, []goPeer{{gonum(), "Gemv", encode, checksum(code)}}
		return r.hold(p.contest)
	}}
}

// besideGonum times a batch of searches, which gonum's k-d tree shares among goroutines.
func (c corpus) besideGonum() line {
	return line{name: "gonum/knn/" + c.name, measure: func(r run) (row, error) {
		index, rows, queries, err := c.indexed()
		if err != nil {
			return row{}, err
		}
		var found [][]knn.Neighbor
		ours := func() (err error) {
			found, err = index.SearchBatch(context.Background(), found, queries, neighbourCount)
			return err
		}
		tree, points, distances := kdtree.New(treePoints(rows), false), treePoints(queries), mat.New(queries.Rows, neighbourCount)
		theirs := func() error {
			return par.Each(context.Background(), 0, len(points), func(i, _ int) error {
				keeper := kdtree.NewNKeeper(neighbourCount)
				tree.NearestSet(keeper, points[i])
				for j, n := range keeper.Heap {
					distances.Set(i, j, float32(math.Sqrt(n.Dist)))
				}
				return nil
			})
		}
		if err := cmp.Or(ours(), theirs()); err != nil {
			return row{}, err
		}
		return r.hold(contest{
			ours:    ours,
			goPeers: []goPeer{{gonum(), "k-d tree", theirs, checksum(distances)}},
			unit:    rowsPerSecond(queries.Rows),
			target:  1,
			check:   distanceChecksum(found), tolerance: 1e-4,
		})
	}}
}

func treePoints(x mat.Matrix) kdtree.Points {
	points := make(kdtree.Points, x.Rows)
	for i := range points {
		for _, v := range x.Row(i) {
			points[i] = append(points[i], float64(v))
		}
	}
	return points
}
