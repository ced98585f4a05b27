package dataset_test

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/pangolin-ml/pangolin/io/dataset"
)

func TestVectorsOnSeveralThreads(t *testing.T) {
	if testing.Short() {
		t.Skip("threads start at a million values")
	}
	const rows, width, rowBytes = 3400, 1000, 4 + 4*1000
	values := make([]float32, rows*width)
	for i := range values {
		values[i] = float32(i + 1)
	}
	sound := vectors(width, values...)
	spoilt := func(row, at int, bytes string) string {
		return sound[:row*rowBytes+at] + bytes + sound[row*rowBytes+at+len(bytes):]
	}
	for _, c := range []struct {
		file     string
		rows     int
		end      error
		mentions string
	}{
		{sound, rows, io.EOF, ""},
		{spoilt(2300, 0, "\x07\x00"), 2300, dataset.ErrFormat, "row 2300 has 7"},
		{spoilt(3000, 8, "\x00\x00\xc0\x7f"), 3000, dataset.ErrGap, "row 3000, column 1"},
	} {
		r, err := dataset.NewReader(strings.NewReader(c.file), options{Workers: 3})
		var got []float32
		for size := 5; err == nil; size = 1600 {
			var d *dataset.Data
			if d, err = r.Next(size); err == nil {
				got = append(got, d.X.Data...)
			}
		}
		if !slices.Equal(got, values[:c.rows*width]) || !errors.Is(err, c.end) || !strings.Contains(err.Error(), c.mentions) {
			t.Errorf("got %d values and %v; want %d rows and %v", len(got), err, c.rows, c.end)
		}
	}
}
