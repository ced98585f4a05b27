package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"runtime"

	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/parzen"
)

func memoryLines() []line {
	return []line{
		mnistCorpus(60_000, 784, 1).memory(1.35),
		gaussianCorpus(100_000, 64, 1).memory(1.35),
		gaussianCorpus(100_000, 768, 1).memory(1.35),
		gaussianCorpus(20_000, 8, 20_000).densityMemory(parzen.Config{Sigma: 0.5}, 2),
		uspsCorpus(6291, 256, 2007).densityMemory(publishedManifold, 16),
		tangentMemory(700),
		trainingMemory(350),
		tangentsMemory(512, 4096, 1.25),
	}
}

// trainingMemory measures the command with its default settings, but for the number of passes.
func trainingMemory(limitMB float64) line {
	return line{name: "memory/train/cae/mnist", measure: func(r run) (row, error) {
		images, err := mnistPath()
		if err != nil {
			return row{}, err
		}
		peak, err := r.peakMegabytes("train", "cae", images, "-epochs", "3", "-o", "model")
		return row{
			ours:   figure(peak) + " MB",
			target: verdict(fmt.Sprintf("<%g MB", limitMB), peak < limitMB),
			notes:  []string{"peak resident memory of the command, over three passes"},
		}, err
	}}
}

// tangentsMemory checks that the command streams: many rows take the memory of few.
func tangentsMemory(few, many int, limit float64) line {
	return line{name: "memory/tangents/mnist", measure: func(r run) (row, error) {
		x, err := mnistRows(many, 28*28)
		if err != nil {
			return row{}, err
		}
		if err := cmp.Or(r.saveRows("few.npy", x.Slice(0, few)), r.saveRows("many.npy", x)); err != nil {
			return row{}, err
		}
		trainErr := r.pangolin("train", "cae", "many.npy", "-shape", "28x28", "-hidden", "1000,1000", "-epochs", "3", "-o", "model")
		small, fewErr := r.peakMegabytes("tangents", "model", "few.npy", "-dim", "15", "-o", "tangents.npy")
		large, manyErr := r.peakMegabytes("tangents", "model", "many.npy", "-dim", "15", "-o", "tangents.npy")
		return row{
			ours:   figure(large) + " MB",
			ratio:  figure(large/small) + "×",
			target: verdict(fmt.Sprintf("<%g×", limit), large/small < limit),
			notes:  []string{fmt.Sprintf("peak resident memory of the command for %d rows, against %s MB for %d", many, figure(small), few)},
		}, cmp.Or(trainErr, fewErr, manyErr)
	}}
}

// tangentMemory measures the commands that train on MNIST and classify its test images.
func tangentMemory(limitMB float64) line {
	return line{name: "memory/tangent-knn/mnist", measure: func(r run) (row, error) {
		images, err := mnistPath()
		if err != nil {
			return row{}, err
		}
		beside := func(name string) string { return filepath.Join(filepath.Dir(images), name) }
		training, trainErr := r.peakMegabytes("train", "knn", images, "-labels", beside("train-labels-idx1-ubyte.gz"), "-tangents", "image", "-o", "model")
		asking, askErr := r.peakMegabytes("classify", "model", beside("t10k-images-idx3-ubyte.gz"), "-o", "classes.csv")
		peak := max(training, asking)
		return row{
			ours:   figure(peak) + " MB",
			target: verdict(fmt.Sprintf("<%g MB", limitMB), peak < limitMB),
			notes:  []string{fmt.Sprintf("peak resident memory of the commands: %s MB to train and %s MB to classify", figure(training), figure(asking))},
		}, cmp.Or(trainErr, askErr)
	}}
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
		ratio := held / float64(4*index.Len()*index.Width())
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

// densityMemory counts every byte that a model's first batch allocates, for each thread.
func (c corpus) densityMemory(config parzen.Config, limitMB float64) line {
	return line{name: fmt.Sprintf("memory/%v/%s", config.Estimator, c.name), measure: func(run) (row, error) {
		s, err := c.scoring(config)
		if err != nil {
			return row{}, err
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		err = s.run()
		runtime.ReadMemStats(&after)
		used := float64(after.TotalAlloc-before.TotalAlloc) / 1e6 / float64(runtime.GOMAXPROCS(0))
		return row{
			ours:   figure(used) + " MB",
			target: verdict(fmt.Sprintf("<%g MB", limitMB), used < limitMB),
			notes:  []string{fmt.Sprintf("allocated by each thread, for %d queries", s.queries.Rows)},
		}, err
	}}
}
