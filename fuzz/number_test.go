package fuzz

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/pangolin-ml/pangolin/io/csv"
)

// FuzzCSVNumber holds the fast parser to strconv's bits, in the middle of a row and at its end.
func FuzzCSVNumber(f *testing.F) {
	for _, cell := range []string{"-12.5", "9007199254740993.0", "1.234567890123456789e-05", "1e+5", ".5", "-", "0.1e-0x"} {
		f.Add(cell)
	}
	f.Fuzz(func(t *testing.T, cell string) {
		if cell == "" || strings.Trim(cell, "0123456789+-.eEx") != "" {
			return
		}
		want, wantErr := strconv.ParseFloat(cell, 64)
		r := must(csv.NewReader(strings.NewReader(cell+",0.12345678,"+cell), csv.Dialect{Separator: ',', Decimal: '.', Header: csv.HeaderNo}))(t)
		if err := r.Next(); err != nil {
			t.Fatal(err)
		}
		for _, j := range []int{0, 2} {
			got, err := r.Number(j)
			if isNumber := wantErr == nil || math.IsInf(want, 0); (err == nil) != isNumber || isNumber && math.Float64bits(got) != math.Float64bits(want) {
				t.Fatalf("%q in cell %d: got %v, %v; want %v, %v", cell, j, got, err, want, wantErr)
			}
		}
	})
}
