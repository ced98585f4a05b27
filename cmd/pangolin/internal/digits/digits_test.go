package digits

import (
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/internal/sharedtest"
	"github.com/pangolin-ml/pangolin/io/dataset"
)

func TestSampleIsTheStartOfMNIST(t *testing.T) {
	if testing.Short() {
		t.Skip("reads the whole of MNIST")
	}
	for _, part := range []struct {
		load           func() (*dataset.Data, error)
		images, labels string
		rows           int
	}{
		{Train, "mnist/train-images-idx3-ubyte.gz", "", 5000},
		{Test, "mnist/t10k-images-idx3-ubyte.gz", "mnist/t10k-labels-idx1-ubyte.gz", 1000},
	} {
		whole, err := dataset.Open(sharedtest.Path(t, part.images), dataset.Options{})
		if err != nil {
			t.Fatal(err)
		}
		sample, err := part.load()
		if err != nil {
			t.Fatal(err)
		}
		if sample.Shape != whole.Shape || !slices.Equal(sample.X.Data, whole.X.Slice(0, part.rows).Data) {
			t.Errorf("the sample is not the first %d rows of %s", part.rows, part.images)
		}
		if part.labels == "" {
			continue
		}
		labels, err := dataset.OpenLabels(sharedtest.Path(t, part.labels))
		if err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(sample.Labels, labels[:part.rows]) {
			t.Errorf("the labels are not the first %d of %s", part.rows, part.labels)
		}
	}
}
