package fuzz

import (
	"bytes"
	"compress/gzip"
	"io"
	"math"
	"reflect"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/pangolin-ml/pangolin/io/dataset"
)

// checkDataset holds a file in any format to what package dataset promises:
// a named error or a consistent, finite result, in bounded memory, however the bytes arrive.
func checkDataset(t *testing.T, file []byte, opts dataset.Options) *dataset.Data {
	defer boundMemory(t, len(file))()
	opts.MaxValues = 1 << 16
	if labels, err := dataset.ReadLabels(bytes.NewReader(file)); err != nil {
		checkDatasetError(t, err)
	} else if len(labels) == 0 || slices.Contains(labels, "") {
		t.Fatalf("labels %q", labels)
	}

	d, err := dataset.Read(bytes.NewReader(file), opts)
	dripped, dripErr := dataset.Read(iotest.OneByteReader(bytes.NewReader(file)), opts)
	if !reflect.DeepEqual(d, dripped) {
		t.Fatalf("whole: %v, %v\na byte at a time: %v, %v", d, err, dripped, dripErr)
	}
	if err != nil {
		checkDatasetError(t, err)
		return nil
	}
	if d.X.Rows == 0 || d.X.Cols == 0 ||
		d.Columns != nil && len(d.Columns) != d.X.Cols ||
		d.Origin != nil && len(d.Origin) != d.X.Cols ||
		opts.Label != "" && len(d.Labels) != d.X.Rows ||
		len(opts.Carry) > 0 && (len(d.Carried) != d.X.Rows || len(d.Carried[d.X.Rows-1]) != len(d.CarriedColumns)) ||
		!d.Shape.IsZero() && d.Shape.Size() != d.X.Cols {
		t.Fatalf("inconsistent: %+v", d)
	}
	for _, v := range d.X.Data {
		if !finite(float64(v)) {
			t.Fatalf("not finite: %v", d.X.Data)
		}
	}
	if opts.Fill == dataset.FillNone { // a gap may be filled from the rest of its batch
		checkBatches(t, file, opts, d)
	}
	return d
}

// checkBatches requires that batches, given the origin, have the rows that were read whole.
func checkBatches(t *testing.T, file []byte, opts dataset.Options, whole *dataset.Data) {
	opts.Origin = make([]float64, whole.X.Cols)
	copy(opts.Origin, whole.Origin)
	r := must(dataset.NewReader(bytes.NewReader(file), opts))(t)
	var values []float32
	var labels []string
	for d, err := r.Next(2); err != io.EOF; d, err = r.Next(2) {
		values, labels = append(values, must(d, err)(t).X.Data...), append(labels, d.Labels...)
	}
	// A column that gave up its origin has been rounded twice.
	near := func(a, b float32) bool { return math.Nextafter32(a, b) == b }
	if !slices.EqualFunc(values, whole.X.Data, near) || !slices.Equal(labels, whole.Labels) {
		t.Fatalf("whole: %v %q\nin batches: %v %q", whole.X.Data, whole.Labels, values, labels)
	}
}

func checkDatasetError(t *testing.T, err error) {
	known := []error{
		dataset.ErrFormat, dataset.ErrType, dataset.ErrLimit, dataset.ErrAmbiguous, dataset.ErrText,
		dataset.ErrGap, dataset.ErrRange, dataset.ErrEmpty, dataset.ErrColumn, dataset.ErrShape,
	}
	if !isAny(err, known...) {
		t.Fatalf("an error of no known kind: %v", err)
	}
}

func FuzzGzip(f *testing.F) {
	for _, file := range []string{"a,b\n1,2\n", "\x00\x00\x08\x01\x00\x00\x00\x01\x07"} {
		var buf bytes.Buffer
		z := gzip.NewWriter(&buf)
		io.WriteString(z, file)
		z.Close()
		f.Add(buf.Bytes())
	}
	f.Fuzz(func(t *testing.T, file []byte) { checkDataset(t, file, dataset.Options{}) })
}
