//go:build ignore

// Gen cuts the embedded sample from the four standard MNIST files:
//
//	go run gen.go MNIST_DIR
package main

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: go run gen.go MNIST_DIR")
	}
	for _, f := range []struct {
		from, to string
		rows     int
	}{
		{"train-images-idx3-ubyte.gz", "train-images.idx.gz", 5000},
		{"t10k-images-idx3-ubyte.gz", "test-images.idx.gz", 1000},
		{"t10k-labels-idx1-ubyte.gz", "test-labels.idx.gz", 1000},
	} {
		if err := cut(f.to, filepath.Join(os.Args[1], f.from), f.rows); err != nil {
			log.Fatal(err)
		}
	}
}

// cut copies the first rows of a gzipped IDX file of bytes.
func cut(to, from string, rows int) error {
	packed, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	r, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return fmt.Errorf("%s: %w", from, err)
	}
	idx, err := io.ReadAll(r)
	if err != nil {
		return fmt.Errorf("%s: %w", from, err)
	}

	// The header is 0, 0, the type, the number of dimensions, and then each one.
	header := 4 + 4*int(idx[3])
	rowSize := (len(idx) - header) / int(binary.BigEndian.Uint32(idx[4:]))
	binary.BigEndian.PutUint32(idx[4:], uint32(rows))

	var out bytes.Buffer
	w, err := gzip.NewWriterLevel(&out, gzip.BestCompression)
	if err != nil {
		return err
	}
	if _, err := w.Write(idx[:header+rows*rowSize]); err != nil {
		return err
	}
	if err := w.Close(); err != nil {
		return err
	}
	return os.WriteFile(to, out.Bytes(), 0o644)
}
