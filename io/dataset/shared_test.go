package dataset_test

import (
	"bytes"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pangolin-ml/pangolin/internal/sharedtest"
	"github.com/pangolin-ml/pangolin/io/dataset"
)

// The sums are NumPy's.
func TestRealData(t *testing.T) {
	for _, tt := range []struct {
		path, label string
		rows, cols  int
		sum         float64
		firstLabel  string
		slow        bool
	}{
		{"uci/wine.csv", "13", 178, 13, 159975.296, "1", false},
		{"uci/pendigits.tes", "class", 3498, 16, 2839286, "8", false},
		{"usps/test.csv.gz", "label", 2007, 256, 137495.421, "9", true},
		{"anomaly/pima.test.npz", "y", 518, 8, 196681.761, "0", false},
		{"cifar10/test.npz", "y", 2000, 3072, 752091612, "9", true},
	} {
		t.Run(tt.path, func(t *testing.T) {
			if tt.slow && testing.Short() {
				t.Skip("a large file")
			}
			d, err := dataset.Open(sharedtest.Path(t, tt.path), options{Label: tt.label})
			if err != nil {
				t.Fatal(err)
			}
			sum := 0.0
			for i := range d.X.Rows {
				for j := range d.X.Cols {
					sum += d.At(i, j)
				}
			}
			if d.X.Rows != tt.rows || d.X.Cols != tt.cols || math.Abs(sum/tt.sum-1) > 1e-7 || d.Labels[0] != tt.firstLabel || len(d.Notes) > 0 {
				t.Errorf("%d×%d, sum %v, first label %q, notes %q", d.X.Rows, d.X.Cols, sum, d.Labels[0], d.Notes)
			}
		})
	}
}

func TestMNISTNeedsLittleSpareMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("a large file")
	}
	images := sharedtest.Path(t, "mnist/train-images-idx3-ubyte.gz")
	var d *dataset.Data
	var err error
	n := allocated(func() { d, err = dataset.Open(images, options{}) })
	if err != nil {
		t.Fatal(err)
	}
	if need := uint64(4 * len(d.X.Data)); d.X.Rows != 60000 || d.Shape.String() != "28x28" || n > need+need/8 {
		t.Errorf("%d images of %v took %d bytes", d.X.Rows, d.Shape, n)
	}
	labels, err := dataset.OpenLabels(sharedtest.Path(t, "mnist/train-labels-idx1-ubyte.gz"))
	if len(labels) != 60000 || !slices.Equal(labels[:5], list("5,0,4,1,9")) {
		t.Errorf("%d labels, %v", len(labels), err)
	}
}

func TestOtherProjectsArchives(t *testing.T) {
	for _, name := range []string{"compressed", "uncompressed"} {
		path := sharedtest.Path(t, "../formats/npyz/"+name+".npz")
		for array, want := range map[string]string{"ints": "[] 4 [1 2 3 4]", "": "[] 2 [1 2]"} {
			if d, err := dataset.Open(path, options{Array: array}); err != nil || describe(d) != want {
				t.Errorf("%s, array %q: got %v, %v", name, array, d, err)
			}
		}
	}
	for path, want := range map[string]error{
		"npyz/sparse-csr.npz":  dataset.ErrType,
		"numpy/py3-objarr.npz": dataset.ErrType,
		"npyio/nans_inf.npy":   dataset.ErrGap,
	} {
		if _, err := dataset.Open(sharedtest.Path(t, "../formats/"+path), options{}); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", path, err, want)
		}
	}
}

// Each file is read in place and as a stream, which take different paths.
func TestOtherProjectsArrays(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(sharedtest.Path(t, "../formats"), "npyio", "data_*.npy"))
	if len(paths) == 0 {
		t.Fatal("no files")
	}
	for _, path := range paths {
		_, form, _ := strings.Cut(strings.TrimPrefix(filepath.Base(path), "data_"), "_")
		want := map[string]string{"2x3_corder.npy": "[] 2 [0 1 2 3 4 5]", "2x3_forder.npy": "[] 2 [0 2 4 1 3 5]"}[form]
		switch size, _, _ := strings.Cut(form, "_"); size {
		case "1x1", "scalar":
			want = "[] 1 [42]"
		case "6x1":
			want = "[] 6 [0 1 2 3 4 5]"
		case "2x3x4":
			want = "[] 2 [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23] 3x4"
		}
		file, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, src := range []io.Reader{bytes.NewReader(file), stream(string(file))} {
			if d, err := dataset.Read(src, options{}); err != nil || describe(d) != want {
				t.Errorf("%s: got %v, %v; want %s", path, d, err, want)
			}
		}
	}
}
