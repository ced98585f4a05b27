package fuzz

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/pangolin-ml/pangolin/io/csv"
	"github.com/pangolin-ml/pangolin/io/dataset"
)

func FuzzCSV(f *testing.F) {
	for i, text := range []string{
		"a,b\n1.5,2\n-3,4e2\n",
		"\ufeffTitle;;\r\n\r\n\"a\nb\";c;d\r\n1.234,5;NA;x\r\n",
		"# a b\n 1800000001\t2\n1800000002 3\r",
		"sep=|\n|0|1\n0|\"1,000\"|true\n",
		"cat\ndog\n",
	} {
		f.Add([]byte(text), "", "", uint8(0))
		f.Add([]byte(text), "-1", "0", uint8(7*i+1))
	}
	f.Fuzz(func(t *testing.T, text []byte, label, carry string, choice uint8) {
		d := checkDataset(t, text, dataset.Options{
			Label: label,
			Carry: strings.Fields(carry),
			Fill:  dataset.Fill(choice % 4),
			CSV:   csv.Dialect{Header: csv.Header(choice / 4 % 3), Decimal: "\x00.,"[choice/12%3], Skip: int(choice / 128)},
		})
		if d == nil {
			return
		}
		var buf bytes.Buffer
		if err := csv.Write(&buf, nil, d.X); err != nil {
			t.Fatal(err)
		}
		again, err := dataset.Read(&buf, dataset.Options{Origin: make([]float64, d.X.Cols), CSV: csv.Dialect{Header: csv.HeaderNo}})
		if err != nil || !slices.Equal(again.X.Data, d.X.Data) {
			t.Fatalf("wrote %v, and read %v, %v", d.X, again, err)
		}
	})
}
