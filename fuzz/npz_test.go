package fuzz

import (
	"archive/zip"
	"bytes"
	"testing"

	"github.com/pangolin-ml/pangolin/io/dataset"
)

func FuzzNPZ(f *testing.F) {
	for _, method := range []uint16{zip.Store, zip.Deflate} {
		var buf bytes.Buffer
		z := zip.NewWriter(&buf)
		for _, name := range []string{"X.npy", "y.npy"} {
			w, err := z.CreateHeader(&zip.FileHeader{Name: name, Method: method})
			if err != nil {
				f.Fatal(err)
			}
			w.Write(npyFile("{'descr':'|u1','fortran_order':False,'shape':(2,)}", []byte{1, 2}))
		}
		z.Close()
		f.Add(buf.Bytes(), "y")
	}
	f.Fuzz(func(t *testing.T, file []byte, label string) { checkDataset(t, file, dataset.Options{Label: label}) })
}
