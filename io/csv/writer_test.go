package csv_test

import (
	"bytes"
	stdcsv "encoding/csv"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/pangolin-ml/pangolin/io/csv"
	"github.com/pangolin-ml/pangolin/mat"
)

func ExampleWriter() {
	w := csv.NewWriter(os.Stdout)
	w.Text("label", "row", "score")
	w.EndRow()
	w.Text("=cat, large")
	w.Int(7)
	w.Float32(0.1)
	w.EndRow()
	w.Flush()
	// Output:
	// label,row,score
	// "'=cat, large",7,0.1
}

func TestWriteKeepsEveryBit(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	m := mat.New(1000, 5)
	for i := range m.Data {
		m.Data[i] = math.Float32frombits(rng.Uint32() % 0x7f800000)
	}
	m = m.View(0, 1, m.Rows, 3)
	var buf bytes.Buffer
	if err := csv.Write(&buf, nil, m); err != nil {
		t.Fatal(err)
	}
	rows, err := stdcsv.NewReader(&buf).ReadAll()
	if err != nil || len(rows) != m.Rows {
		t.Fatalf("%d rows, %v", len(rows), err)
	}
	for i, row := range rows {
		for j, cell := range row {
			if v, _ := strconv.ParseFloat(cell, 32); float32(v) != m.At(i, j) {
				t.Fatalf("%v was written as %s", m.At(i, j), cell)
			}
		}
	}
}

func TestTextStaysText(t *testing.T) {
	names := []string{"# n", "=1+1", "+x", "-inf", "@A1", "'=x", "'tis", "-1", "a;b", "a\nb", `"`}
	wantCells := []string{"# n", "'=1+1", "'+x", "'-inf", "'@A1", "''=x", "'tis", "-1", "a;b", "a\nb", `"`}
	var buf bytes.Buffer
	if err := csv.Write(&buf, names, mat.New(1, len(names))); err != nil {
		t.Fatal(err)
	}
	if cells, err := stdcsv.NewReader(bytes.NewReader(buf.Bytes())).Read(); !slices.Equal(cells, wantCells) {
		t.Errorf("others read %q, %v", cells, err)
	}
	r, err := csv.NewReader(&buf, csv.Dialect{Header: csv.HeaderYes})
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(r.Names(), names) {
		t.Errorf("read back %q", r.Names())
	}
}
