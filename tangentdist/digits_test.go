package tangentdist

import (
	"strconv"
	"testing"

	"github.com/pangolin-ml/pangolin/internal/sharedtest"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
)

func usps(t *testing.T, parts ...string) (rows mat.Matrix, labels []int) {
	var values []float32
	for _, part := range parts {
		data := must(dataset.Open(sharedtest.Path(t, "usps/"+part+".csv.gz"), dataset.Options{Label: "label"}))(t)
		values = append(values, data.X.Data...)
		for _, label := range data.Labels {
			labels = append(labels, must(strconv.Atoi(label))(t))
		}
	}
	return mat.Of(len(labels), 256, values), labels
}

func TestDefaultsOnUSPS(t *testing.T) {
	if testing.Short() {
		t.Skip("classifies 2,007 images")
	}
	rows, labels := usps(t, "train", "valid")
	queries, want := usps(t, "test")
	m := must(Fit(t.Context(), rows, labels, Config{Source: must(NewImage(ImageConfig{Height: 16, Width: 16}))(t)}))(t)
	got, wrong := make([]int, len(want)), 0
	if err := m.ClassifyBatch(t.Context(), got, mat.Matrix{}, queries); err != nil {
		t.Fatal(err)
	}
	for i := range want {
		if got[i] != want[i] {
			wrong++
		}
	}
	if float64(wrong) > 0.028*float64(len(want)) {
		t.Errorf("%d errors of %d is over 2.8%%", wrong, len(want))
	}
}
