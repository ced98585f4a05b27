package dataset_test

import (
	"flag"
	"testing"

	"github.com/pangolin-ml/pangolin/internal/sharedtest"
	"github.com/pangolin-ml/pangolin/io/dataset"
)

var benchFile = flag.String("file", "", "the file that BenchmarkOpen loads, instead of MNIST")

func BenchmarkOpen(b *testing.B) {
	path := *benchFile
	if path == "" {
		path = sharedtest.Path(b, "mnist/train-images-idx3-ubyte.gz")
	}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := dataset.Open(path, dataset.Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
