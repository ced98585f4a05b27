package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
)

const neighbourCount = 10

func neighbourLines() []line {
	digits, fewerDigits := mnistCorpus(60_000, 784, 10_000), mnistCorpus(19_997, 781, 3_001)
	return []line{
		digits.batch(10),
		fewerDigits.batch(2),
		digits.built(2),
		digits.commands(2),
		digits.few(1, 10),
		fewerDigits.few(1, 10),
		gaussianCorpus(99_991, 131, 32).few(1, 1),
		gaussianCorpus(100_000, 3, 32).few(1, 1),
		fewerDigits.few(16, 1),
		gaussianCorpus(100_000, 128, 4_000).batch(2.5),
		gaussianCorpus(99_991, 131, 3_989).batch(2.5),
		gaussianCorpus(100_000, 768, 2_000).batch(2.5),
		gaussianCorpus(99_991, 761, 1_999).batch(2.5),
		gaussianCorpus(2_003, 50, 1_999).batch(2),
		gaussianCorpus(1_000_000, 3, 100_000).batch(2),
		gaussianCorpus(100_000, 8, 10_000).batch(2),
		gaussianCorpus(5_003, 3, 9_973).batch(2),
		clusteredCorpus(50_021, 67, 3_989).batch(2),
		gaussianCorpus(1_000_000, 128, 4_000).batch(2.5),
		fewerDigits.batch(2).on(oneCore),
		fewerDigits.batch(2).on(avx2),
		gaussianCorpus(99_991, 131, 3_989).batch(2).on(avx2),
		fewerDigits.within(5, 1),
	}
}

// batch times all the queries at once.
func (c corpus) batch(target float64) line { return c.allAtOnce("batch", false, target) }

// built is batch with our build counted, though not the peer's.
func (c corpus) built(target float64) line { return c.allAtOnce("built", true, target) }

// peerQueries returns how many queries keep faiss busy for about a second. Its time is in
// proportion to them, so long as they fill its blocks, of which 1,024 are among its fastest.
func peerQueries(rows, queries mat.Matrix) int {
	const multiplyAdds, block = 2e11, 1024
	if rows.Cols < 32 { // where a tree does far less
		return queries.Rows
	}
	return min(queries.Rows, block*max(1, int(multiplyAdds/float64(len(rows.Data))/block)))
}

func (c corpus) allAtOnce(kind string, countBuild bool, target float64) line {
	return line{name: "knn/" + kind + "/" + c.name, measure: func(r run) (row, error) {
		rows, queries, err := c.load()
		if err != nil {
			return row{}, err
		}
		var index *knn.Index
		var found [][]knn.Neighbor
		search := func() (err error) {
			if countBuild || index == nil {
				if index, err = knn.Fit(context.Background(), rows, knn.Config{}); err != nil {
					return err
				}
			}
			found, err = index.SearchBatch(context.Background(), found, queries, neighbourCount)
			return err
		}
		if err := search(); err != nil {
			return row{}, err
		}
		n := peerQueries(rows, queries)
		result, err := r.hold(contest{
			ours:      search,
			peer:      script{module: "neighbours", args: args{"work": "batch", "rows": rows, "queries": queries.Slice(0, n), "k": neighbourCount, "quick": r.quick}},
			peerShare: float64(n) / float64(queries.Rows),
			unit:      rowsPerSecond(queries.Rows),
			target:    target,
			check:     distanceChecksum(found[:n]), tolerance: 1e-3,
		})
		result.notes = append(result.notes, fmt.Sprintf("our %v takes %d queries", index.Strategy(), queries.Rows))
		return result, err
	}}
}

func (c corpus) indexed() (index *knn.Index, rows, queries mat.Matrix, err error) {
	if rows, queries, err = c.load(); err == nil {
		index, err = knn.Fit(context.Background(), rows, knn.Config{})
	}
	return index, rows, queries, err
}

// few times queries that come one or a few at a time.
func (c corpus) few(batch int, target float64) line {
	return line{name: fmt.Sprintf("knn/batch%d/%s", batch, c.name), measure: func(r run) (row, error) {
		index, rows, queries, err := c.indexed()
		if err != nil {
			return row{}, err
		}
		queries = queries.Slice(0, 32)
		found := make([][]knn.Neighbor, batch)
		askAll := inBatches(queries, batch,
			func(q []float32) (err error) { found[0], err = index.Search(found[0], q, neighbourCount); return err },
			func(q mat.Matrix) (err error) {
				found, err = index.SearchBatch(context.Background(), found, q, neighbourCount)
				return err
			})
		if err := askAll(); err != nil {
			return row{}, err
		}
		return r.hold(contest{
			ours:   askAll,
			peer:   script{module: "neighbours", args: args{"work": "few", "rows": rows, "queries": queries, "k": neighbourCount, "batch": batch}},
			unit:   microsecondsEach(queries.Rows),
			target: target,
			check:  distanceChecksum(found), tolerance: 1e-3,
		})
	}}
}

// within times the search for all the rows inside a radius.
func (c corpus) within(radius, target float64) line {
	return line{name: "knn/within/" + c.name, measure: func(r run) (row, error) {
		index, rows, queries, err := c.indexed()
		if err != nil {
			return row{}, err
		}
		var found [][]knn.Neighbor
		search := func() (err error) {
			found, err = index.WithinBatch(context.Background(), found, queries, radius)
			return err
		}
		if err := search(); err != nil {
			return row{}, err
		}
		return r.hold(contest{
			ours:   search,
			peer:   script{module: "neighbours", args: args{"work": "within", "rows": rows, "queries": queries, "radius": radius}},
			unit:   rowsPerSecond(queries.Rows),
			target: target,
			check:  float64(len(slices.Concat(found...))), tolerance: 1e-3,
		})
	}}
}

// commands times "train knn" and then "neighbors", from NPY files to a CSV file.
// The peer is one script, which saves and loads no model.
func (c corpus) commands(target float64) line {
	return line{name: "knn/commands/" + c.name, measure: func(r run) (row, error) {
		rows, queries, err := c.load()
		if err != nil {
			return row{}, err
		}
		both := func() error {
			return cmp.Or(
				r.pangolin("train", "knn", "rows.npy", "-o", "model"),
				r.pangolin("neighbors", "model", "queries.npy", "-k", strconv.Itoa(neighbourCount), "-o", "ours.csv"))
		}
		if err := cmp.Or(r.saveRows("rows.npy", rows), r.saveRows("queries.npy", queries), both()); err != nil {
			return row{}, err
		}
		found, err := dataset.Open(r.path("ours.csv"), dataset.Options{Keep: []string{"distance"}})
		if err != nil {
			return row{}, err
		}
		return r.hold(contest{
			ours: both,
			peer: script{module: "neighbours", args: args{
				"work": "commands", "rows": r.path("rows.npy"), "queries": r.path("queries.npy"), "k": neighbourCount, "output": r.path("theirs.csv"),
			}},
			unit:   milliseconds,
			target: target,
			check:  checksum(found.X), tolerance: 1e-4,
		})
	}}
}

func distanceChecksum(found [][]knn.Neighbor) float64 {
	var distances []float32
	for _, list := range found {
		for _, n := range list {
			distances = append(distances, float32(n.Distance))
		}
	}
	return checksum(mat.RowVector(distances))
}
