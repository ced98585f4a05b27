package main

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/io/npy"
)

const (
	tableWidth = 30
	// The sides compare this many of a file's first rows.
	checkedRows = 1000
)

func fileLines() []line {
	const rows = 400_003
	shortest := func(dst []byte, v float64) []byte { return strconv.AppendFloat(dst, v, 'f', -1, 32) }
	savetxt := func(dst []byte, v float64) []byte { return strconv.AppendFloat(dst, v, 'e', 18, 64) }
	counts := func(dst []byte, v float64) []byte { return strconv.AppendInt(dst, int64(max(100*v, 0)), 10) }
	return []line{
		reading("csv/500MB", "data.csv", 0.125, csvFile(500e6, tableWidth, shortest)),
		reading("csv/exponents/30MB", "data.csv", 1, csvFile(30e6, tableWidth, savetxt)),
		reading("csv/integers/20MB", "data.csv", 1, csvFile(20e6, tableWidth, counts)),
		reading("csv/3-columns/20MB", "data.csv", 1, csvFile(20e6, 3, shortest)),
		reading("npy/float32/48MB", "data.npy", 1, npyFile[float32](rows, false)),
		reading("npy/float64/96MB", "data.npy", 1, npyFile[float64](rows, false)),
		reading("npy/fortran/48MB", "data.npy", 1, npyFile[float32](rows, true)),
		reading("npz/stored/48MB", "data.npz", 1, npzFile(rows, zip.Store)),
		reading("npz/deflated/12MB", "data.npz", 1, npzFile(rows/4, zip.Deflate)),
		reading("fvecs/52MB", "data.fvecs", 1, fvecsFile(100_003, 128)),
		reading("png/1000x32x32", "images", 1, imageFolder(1000, 32, ".png", png.Encode)),
		reading("jpeg/100x224x224", "images", 1, imageFolder(100, 224, ".jpg", func(w io.Writer, im image.Image) error { return jpeg.Encode(w, im, nil) })),
	}
}

// reading times the loading of a file that is in the page cache. The peer reads the given share of its rows.
func reading(name, file string, share float64, write func(path string) error) line {
	return line{name: "read/" + name, measure: func(r run) (row, error) {
		path := r.path(file)
		if err := write(path); err != nil {
			return row{}, err
		}
		d, err := dataset.Open(path, dataset.Options{})
		if err != nil {
			return row{}, err
		}
		tolerance := 1e-6
		if strings.HasPrefix(name, "jpeg") {
			tolerance = 1e-2 // the peer smooths the chroma
		}
		return r.hold(contest{
			ours:      func() error { _, err := dataset.Open(path, dataset.Options{}); return err },
			peer:      script{module: "files", args: args{"path": path, "rows": int(share * float64(d.X.Rows)), "checked_rows": checkedRows}},
			peerShare: share,
			unit:      milliseconds,
			target:    1,
			check:     checksum(d.X.Slice(0, min(d.X.Rows, checkedRows))), tolerance: tolerance,
		})
	}}
}

// csvFile writes a table of normal values, which repeats after too many rows for a processor to learn.
func csvFile(size, width int, format func([]byte, float64) []byte) func(string) error {
	return func(path string) error {
		var header, rows []byte
		ending := func(i int) byte { return ",\n"[i%width/(width-1)] }
		for i := range width {
			header = append(fmt.Append(header, "x", i), ending(i))
		}
		for i := range 300_000 / width * width {
			rows = append(format(rows, random.NormFloat64()), ending(i))
		}
		return os.WriteFile(path, append(header, bytes.Repeat(rows, size/len(rows)+1)...), 0o600)
	}
}

func npyBytes[T float32 | float64](rows int) ([]byte, error) {
	values := make([]T, rows*tableWidth)
	for i := range values {
		values[i] = T(random.NormFloat64())
	}
	var file bytes.Buffer
	w, err := npy.NewWriter[T](&file, rows, tableWidth)
	if err != nil {
		return nil, err
	}
	err = cmp.Or(w.Write(values), w.Close())
	return file.Bytes(), err
}

func npyFile[T float32 | float64](rows int, fortran bool) func(string) error {
	return func(path string) error {
		file, err := npyBytes[T](rows)
		if fortran {
			file = bytes.Replace(file, []byte("False"), []byte("True "), 1)
		}
		return cmp.Or(err, os.WriteFile(path, file, 0o600))
	}
}

func npzFile(rows int, method uint16) func(string) error {
	return func(path string) error {
		var file bytes.Buffer
		archive := zip.NewWriter(&file)
		array, errArray := npyBytes[float32](rows)
		member, errMember := archive.CreateHeader(&zip.FileHeader{Name: "X.npy", Method: method})
		if err := cmp.Or(errArray, errMember); err != nil {
			return err
		}
		_, err := member.Write(array)
		if err := cmp.Or(err, archive.Close()); err != nil {
			return err
		}
		return os.WriteFile(path, file.Bytes(), 0o600)
	}
}

func fvecsFile(rows, width int) func(string) error {
	return func(path string) error {
		x := randomRows(rows, 1+width)
		for i := range rows {
			x.Set(i, 0, math.Float32frombits(uint32(width)))
		}
		file, err := binary.Append(nil, binary.LittleEndian, x.Data)
		return cmp.Or(err, os.WriteFile(path, file, 0o600))
	}
}

// imageFolder writes square colour images of smooth waves with a little noise.
func imageFolder(count, side int, extension string, encode func(io.Writer, image.Image) error) func(string) error {
	return func(folder string) error {
		if err := os.Mkdir(folder, 0o700); err != nil {
			return err
		}
		for i := range count {
			im := image.NewRGBA(image.Rect(0, 0, side, side))
			for p := range side * side {
				x, y := p%side, p/side
				wave := func(period float64) uint8 {
					return uint8(120 + 100*math.Sin(float64(i+x+2*y)/period) + 16*random.Float64())
				}
				im.SetRGBA(x, y, color.RGBA{wave(9), wave(14), wave(23), 255})
			}
			var file bytes.Buffer
			if err := encode(&file, im); err != nil {
				return err
			}
			if err := os.WriteFile(filepath.Join(folder, fmt.Sprintf("%04d%s", i, extension)), file.Bytes(), 0o600); err != nil {
				return err
			}
		}
		return nil
	}
}
