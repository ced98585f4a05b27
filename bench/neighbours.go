package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"

	"github.com/pangolin-ml/pangolin/internal/atomicfile"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/io/npy"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
)

const neighbourCount = 10

func neighbourLines() []line {
	digits, fewerDigits := mnistCorpus(60_000, 784, 10_000), mnistCorpus(19_997, 781, 3_001)
	return []line{
		digits.batch(5),
		fewerDigits.batch(2),
		digits.built(2),
		digits.commands(2),
		digits.single(10),
		fewerDigits.single(10),
		gaussianCorpus(100_000, 128, 4_000).batch(2.5),
		gaussianCorpus(99_991, 131, 3_989).batch(2.5),
		gaussianCorpus(100_000, 768, 2_000).batch(2.5),
		gaussianCorpus(99_991, 761, 1_999).batch(2.5),
		gaussianCorpus(2_003, 50, 1_999).batch(2),
		gaussianCorpus(1_000_000, 3, 100_000).batch(2),
		gaussianCorpus(100_000, 8, 10_000).batch(2),
		gaussianCorpus(5_003, 3, 9_973).batch(2),
		clusteredCorpus(50_021, 67, 3_989).batch(2),
		digits.memory(1.35),
		gaussianCorpus(100_000, 64, 1).memory(1.35),
		gaussianCorpus(100_000, 768, 1).memory(1.35),
	}
}

// A corpus is a set of rows to search, with queries like them.
type corpus struct {
	name string
	load func() (rows, queries mat.Matrix, err error)
}

// mnistCorpus searches training images for test images.
func mnistCorpus(rows, cols, queries int) corpus {
	return corpus{fmt.Sprintf("%dx%d/mnist", rows, cols), func() (x, q mat.Matrix, err error) {
		if x, err = mnistRows(rows, cols); err != nil {
			return x, q, err
		}
		path, _ := mnistPath() // mnistRows has checked it
		test, err := dataset.Open(filepath.Join(filepath.Dir(path), "t10k-images-idx3-ubyte.gz"), dataset.Options{})
		if err != nil {
			return x, q, err
		}
		q = test.X.View(0, 0, queries, cols).Clone()
		for i := range q.Data {
			q.Data[i] /= 255
		}
		return x, q, nil
	}}
}

func gaussianCorpus(rows, cols, queries int) corpus {
	return corpus{fmt.Sprintf("%dx%d/gaussian", rows, cols), func() (x, q mat.Matrix, err error) {
		return gaussianAround(mat.New(1, cols), 0, rows), gaussianAround(mat.New(1, cols), 0, queries), nil
	}}
}

// clusteredCorpus has clusters so tight, for their spacing, that one byte cannot tell their rows apart.
func clusteredCorpus(rows, cols, queries int) corpus {
	const clusters, spacing = 20, 50
	return corpus{fmt.Sprintf("%dx%d/clustered", rows, cols), func() (x, q mat.Matrix, err error) {
		centres := gaussianAround(mat.New(1, cols), 0, clusters)
		return gaussianAround(centres, spacing, rows), gaussianAround(centres, spacing, queries), nil
	}}
}

// gaussianAround returns rows of unit variance, each about a scaled centre.
func gaussianAround(centres mat.Matrix, scale float32, rows int) mat.Matrix {
	x := mat.New(rows, centres.Cols)
	for i := range rows {
		for j, c := range centres.Row(random.IntN(centres.Rows)) {
			x.Row(i)[j] = scale*c + float32(random.NormFloat64())
		}
	}
	return x
}

// batch times all the queries at once, and notes the time that building took.
func (c corpus) batch(target float64) line { return c.allAtOnce("batch", false, target) }

// built is batch with our build counted, though not the peer's.
func (c corpus) built(target float64) line { return c.allAtOnce("built", true, target) }

func (c corpus) allAtOnce(kind string, countBuild bool, target float64) line {
	return line{name: "knn/" + kind + "/" + c.name, measure: func(r run) (row, error) {
		rows, queries, err := c.load()
		if err != nil {
			return row{}, err
		}
		var index *knn.Index
		var found [][]knn.Neighbor
		build := func() (err error) {
			index, err = knn.Fit(context.Background(), rows, knn.Config{})
			return err
		}
		search := func() (err error) {
			if countBuild || index == nil {
				if err := build(); err != nil {
					return err
				}
			}
			found, err = index.SearchBatch(context.Background(), found, queries, neighbourCount)
			return err
		}
		if err := search(); err != nil {
			return row{}, err
		}
		return r.hold(contest{
			ours:   search,
			peer:   script{module: "neighbours", args: args{"work": "batch", "rows": rows, "queries": queries, "k": neighbourCount, "quick": r.quick}},
			unit:   rowsPerSecond(queries.Rows),
			target: target,
			check:  distanceChecksum(found), tolerance: 1e-3,
			asides: []aside{{build, func(_, builds float64) string {
				return fmt.Sprintf("our %v is built in %s ms", index.Strategy(), figure(1e3/builds))
			}}},
		})
	}}
}

// single times queries that come one at a time.
func (c corpus) single(target float64) line {
	return line{name: "knn/one/" + c.name, measure: func(r run) (row, error) {
		rows, queries, err := c.load()
		if err != nil {
			return row{}, err
		}
		index, err := knn.Fit(context.Background(), rows, knn.Config{})
		if err != nil {
			return row{}, err
		}
		queries = queries.Slice(0, 32)
		found := make([][]knn.Neighbor, queries.Rows)
		askAll := func() (err error) {
			for i := 0; i < len(found) && err == nil; i++ {
				found[i], err = index.Search(found[i], queries.Row(i), neighbourCount)
			}
			return err
		}
		if err := askAll(); err != nil {
			return row{}, err
		}
		return r.hold(contest{
			ours:   askAll,
			peer:   script{module: "neighbours", args: args{"work": "single", "rows": rows, "queries": queries, "k": neighbourCount}},
			unit:   microsecondsEach(queries.Rows),
			target: target,
			check:  distanceChecksum(found), tolerance: 1e-4,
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
		path := func(name string) string { return filepath.Join(r.scratch, name) }
		save := func(name string, x mat.Matrix) error {
			return atomicfile.Write(path(name), func(w io.Writer) error { return npy.Write(w, x) })
		}
		both := func() error {
			return cmp.Or(
				execute(path("pangolin"), "train", "knn", path("rows.npy"), "-o", path("model")),
				execute(path("pangolin"), "neighbors", path("model"), path("queries.npy"), "-k", strconv.Itoa(neighbourCount), "-o", path("ours.csv")))
		}
		built := execute("go", "build", "-o", path("pangolin"), "github.com/pangolin-ml/pangolin/cmd/pangolin")
		if err := cmp.Or(built, save("rows.npy", rows), save("queries.npy", queries), both()); err != nil {
			return row{}, err
		}
		found, err := dataset.Open(path("ours.csv"), dataset.Options{Keep: []string{"distance"}})
		if err != nil {
			return row{}, err
		}
		return r.hold(contest{
			ours: both,
			peer: script{module: "neighbours", args: args{
				"work": "commands", "rows": path("rows.npy"), "queries": path("queries.npy"), "k": neighbourCount, "output": path("theirs.csv"),
			}},
			unit:   func(rate float64) string { return figure(1/rate) + " s" },
			target: target,
			check:  checksum(found.X), tolerance: 1e-4,
		})
	}}
}

func execute(program string, arguments ...string) error {
	cmd := exec.Command(program, arguments...)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%v: %w\n%s", cmd, err, output)
	}
	return nil
}

// memory sets the heap that an index holds, its copy of the rows included, against the rows' own.
func (c corpus) memory(limit float64) line {
	return line{name: "memory/knn/" + c.name, measure: func(run) (row, error) {
		rows, _, err := c.load()
		if err != nil {
			return row{}, err
		}
		before := liveHeap()
		index, err := knn.Fit(context.Background(), rows, knn.Config{})
		if err != nil {
			return row{}, err
		}
		held := liveHeap() - before
		runtime.KeepAlive(rows)
		ratio := held / float64(4*index.Len()*index.Cols())
		return row{
			ours:   figure(held/1e6) + " MB",
			ratio:  figure(ratio) + "×",
			target: verdict(fmt.Sprintf("≤%g×", limit), ratio <= limit),
			notes:  []string{"the index's heap, with its copy of the rows, against the rows alone"},
		}, nil
	}}
}

func liveHeap() float64 {
	runtime.GC()
	runtime.GC() // the first only ages what a sync.Pool holds
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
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
