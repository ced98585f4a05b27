package dataset_test

import (
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/io/npy"
)

// bothOrders returns NPY files of one n×h×w array, in C and in Fortran order, and its values.
func bothOrders[T npy.Element](n, h, w int) (files []string, want []float32) {
	byRow, byColumn := make([]T, n*h*w), make([]T, n*h*w)
	for i := range byRow {
		byRow[i] = T(i % 251)
		byColumn[i/(h*w)+n*(i/w%h+h*(i%w))] = byRow[i]
		want = append(want, float32(byRow[i]))
	}
	return []string{array(byRow, n, h, w), strings.Replace(array(byColumn, n, h, w), "False", "True ", 1)}, want
}

func testLayouts[T npy.Element](t *testing.T, n, h, w int) {
	files, want := bothOrders[T](n, h, w)
	for order, file := range files {
		for i, src := range []io.Reader{strings.NewReader(file), stream(file)} {
			if d, err := dataset.Read(src, options{Workers: 3}); err != nil || !slices.Equal(d.X.Data, want) {
				t.Errorf("%T, %d×%d×%d, order %d, source %d: wrong values, or %v", *new(T), n, h, w, order, i, err)
			}
		}
		r, err := dataset.NewReader(strings.NewReader(file), options{})
		var got []float32
		for err == nil {
			var d *dataset.Data
			if d, err = r.Next(1 + n/7); err == nil {
				got = append(got, d.X.Data...)
			}
		}
		if err != io.EOF || !slices.Equal(got, want) {
			t.Errorf("%T, %d×%d×%d, order %d, in batches: wrong values, or %v", *new(T), n, h, w, order, err)
		}
	}
}

func TestLayouts(t *testing.T) {
	sizes := [][3]int{{1, 2, 3}, {5, 3, 1}, {70, 7, 11}, {120001, 3, 5}, {3, 701, 801}}
	if testing.Short() {
		sizes = sizes[:3] // the others span bands and threads
	}
	for _, size := range sizes {
		testLayouts[uint8](t, size[0], size[1], size[2])
		testLayouts[float32](t, size[0], size[1], size[2])
		testLayouts[float64](t, size[0], size[1], size[2])
	}
}

// A blankFile is a header and then zeros, and counts the bytes that are read of it.
type blankFile struct {
	header string
	read   atomic.Int64
}

func (f *blankFile) ReadAt(p []byte, offset int64) (int, error) {
	clear(p)
	copy(p, f.header[min(offset, int64(len(f.header))):])
	f.read.Add(int64(len(p)))
	return len(p), nil
}

func TestWideFortranFileIsReadOnceInBoundedMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("reads 120 MB")
	}
	const rows, width = 1000, 30_000
	var header strings.Builder
	if _, err := npy.NewWriter[float32](&header, rows, width); err != nil {
		t.Fatal(err)
	}
	file := &blankFile{header: strings.Replace(header.String(), "False", "True ", 1)}
	size := int64(header.Len() + 4*rows*width)
	r, err := dataset.NewReader(io.NewSectionReader(file, 0, size), options{Workers: 2})
	if err != nil {
		t.Fatal(err)
	}
	first := allocated(func() { _, err = r.Next(100) })
	for err == nil {
		_, err = r.Next(100)
	}
	if err != io.EOF || first > 64<<20 || file.read.Load() > size+1<<20 {
		t.Errorf("the first batch took %d bytes; read %d of %d; %v", first, file.read.Load(), size, err)
	}
}

func TestRowsAboveAFaultInABlock(t *testing.T) {
	values := []float32{1, 2, 3, 4, 5, float32(math.Inf(1)), 7, 8}
	for file, want := range map[string]error{
		array(values, 4, 2):           dataset.ErrRange,
		array(values, 4, 2)[:128+5*4]: dataset.ErrFormat,
	} {
		r, err := dataset.NewReader(stream(file), options{})
		if err != nil {
			t.Fatal(err)
		}
		d, err := r.Next(10)
		if _, end := r.Next(10); err != nil || describe(d) != "[] 2 [1 2 3 4]" || !errors.Is(end, want) {
			t.Errorf("got %v, %v, and then %v; want %v", d, err, end, want)
		}
	}
}
