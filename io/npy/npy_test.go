package npy_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pangolin-ml/pangolin/internal/atomicfile"
	"github.com/pangolin-ml/pangolin/internal/sharedtest"
	"github.com/pangolin-ml/pangolin/io/npy"
	"github.com/pangolin-ml/pangolin/mat"
)

// fromNumPy returns the files that testdata/make.py had NumPy write.
func fromNumPy(t *testing.T) map[string][]byte {
	z, err := zip.OpenReader("testdata/numpy.npz")
	if err != nil {
		t.Fatal(err)
	}
	defer z.Close()
	files := map[string][]byte{}
	for _, f := range z.File {
		if files[strings.TrimSuffix(f.Name, ".npy")], err = fs.ReadFile(z, f.Name); err != nil {
			t.Fatal(err)
		}
	}
	return files
}

func decode(data []byte) (shape []int, values []float64, err error) {
	r, err := npy.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, nil, err
	}
	for part := make([]float64, 5); ; {
		n, err := r.ReadFloat64s(part)
		if err == io.EOF {
			return r.Shape(), values, nil
		} else if err != nil {
			return nil, nil, err
		}
		values = append(values, part[:n]...)
	}
}

func sequence(first float64, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = first + float64(i)
	}
	return values
}

func TestEveryTypeAndOrder(t *testing.T) {
	cubes := 0
	for name, data := range fromNumPy(t) {
		code, ok := strings.CutPrefix(name, "cube_")
		if !ok {
			continue
		}
		cubes++
		want := sequence(-12, 24)
		switch code[0] {
		case 'u':
			want = sequence(0, 24)
		case 'b':
			want = append([]float64{0}, slices.Repeat([]float64{1}, 23)...)
		}
		if shape, got, err := decode(data); !slices.Equal(shape, []int{2, 3, 4}) || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v, %v", name, shape, got, err)
		}
	}
	if cubes != 50 {
		t.Errorf("checked %d files, want 50", cubes)
	}
}

func TestUnusualTypes(t *testing.T) {
	files := fromNumPy(t)
	if _, got, err := decode(files["halves"]); !slices.Equal(got, []float64{0x1p-24, -0x1p-14, 65504, math.Inf(1), 0.333251953125}) {
		t.Errorf("halves: got %v, %v", got, err)
	}
	if _, got, err := decode(files["durations"]); len(got) != 2 || got[0] != -90 || !math.IsNaN(got[1]) {
		t.Errorf("durations: got %v, %v", got, err)
	}
	// A float64 would round these.
	for name, want := range map[string]string{"dates": "1577836800000000001", "greatest": "18446744073709551615"} {
		if got, err := npy.ReadStrings(bytes.NewReader(files[name])); !slices.Equal(got, []string{want}) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	for _, name := range []string{"unicode", "unicode_big", "bytes"} {
		if got, err := npy.ReadStrings(bytes.NewReader(files[name])); !slices.Equal(got, []string{"cat", "été", "猫"}) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	for _, name := range []string{"unicode", "complex", "long"} {
		if _, _, err := decode(files[name]); !errors.Is(err, npy.ErrType) {
			t.Errorf("%s: got %v, want ErrType", name, err)
		}
	}
}

func TestOtherProjectsFiles(t *testing.T) {
	root := sharedtest.Path(t, "../formats")
	var cube []float64
	for _, v := range sequence(1, 6) {
		cube = append(cube, v, v, v, v)
	}
	for pattern, want := range map[string][]float64{
		"npyio/*_2x3_corder.npy": sequence(0, 6),
		"npyio/*_2x3_forder.npy": {0, 2, 4, 1, 3, 5},
		"npyio/*_6x1_*.npy":      sequence(0, 6),
		"npyio/*_scalar_*.npy":   {42},
		"numpy/*python?.npy":     {1, 1},
		"npyz/?-order.npy":       cube,
		"npyz/plain.npy":         {1, 3.5, -6, 2.3},
		"npyio/ragged*.npy":      nil,
		"numpy/py3-objarr.npy":   nil,
		"npyz/structured.npy":    nil,
		"npyz/unicode-ok.npy":    nil,
	} {
		paths, _ := filepath.Glob(filepath.Join(root, pattern))
		if len(paths) == 0 {
			t.Errorf("nothing matches %s", pattern)
		}
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			if _, got, err := decode(data); !slices.Equal(got, want) || errors.Is(err, npy.ErrType) != (want == nil) {
				t.Errorf("%s: got %v, %v; want %v", path, got, err, want)
			}
		}
	}
}

func TestWrongLengthIsRefused(t *testing.T) {
	files := fromNumPy(t)
	for _, data := range [][]byte{files["cube_i2_little_C"], files["cube_i2_big_F"]} {
		for n := range len(data) + 2 {
			if _, _, err := decode(append(slices.Clip(data), 0)[:n]); errors.Is(err, npy.ErrFormat) != (n != len(data)) {
				t.Errorf("%d of %d bytes: %v", n, len(data), err)
			}
		}
	}
}

func writeCube[T npy.Element](dst io.Writer, first float64, rows int) error {
	w, err := npy.NewWriter[T](dst, rows, 3, 4)
	if err != nil {
		return err
	}
	for _, v := range sequence(first, 24) {
		if err := w.Write([]T{T(v)}); err != nil {
			return err
		}
	}
	return w.Close()
}

func TestWriterMatchesNumPy(t *testing.T) {
	files := fromNumPy(t)
	for _, rows := range []int{2, npy.UnknownRows} {
		for code, write := range map[string]func(io.Writer) error{
			"f4": func(w io.Writer) error { return writeCube[float32](w, -12, rows) },
			"f8": func(w io.Writer) error { return writeCube[float64](w, -12, rows) },
			"i8": func(w io.Writer) error { return writeCube[int64](w, -12, rows) },
			"u1": func(w io.Writer) error { return writeCube[uint8](w, 0, rows) },
		} {
			var buf bytes.Buffer
			path := filepath.Join(t.TempDir(), "cube.npy")
			if err := errors.Join(write(&buf), atomicfile.Write(path, write)); err != nil {
				t.Fatal(err)
			}
			saved, _ := os.ReadFile(path)
			if want := files["cube_"+code+"_little_C"]; !bytes.Equal(buf.Bytes(), want) || !bytes.Equal(saved, want) {
				t.Errorf("%s, %d rows:\nbuffer %q\nfile   %q\nwant   %q", code, rows, buf.Bytes(), saved, want)
			}
		}
	}
}

func TestWriteMatrix(t *testing.T) {
	view := mat.Of(2, 3, []float32{9, 0, 1, 9, 2, 3}).View(0, 1, 2, 2)
	var buf bytes.Buffer
	if err := npy.Write(&buf, view); err != nil {
		t.Fatal(err)
	}
	if shape, got, err := decode(buf.Bytes()); !slices.Equal(shape, []int{2, 2}) || !slices.Equal(got, sequence(0, 4)) {
		t.Errorf("got %v, %v, %v", shape, got, err)
	}
	for _, shape := range [][]int{{3}, {5}, {npy.UnknownRows, 3}, {2, -2}} {
		if err := npy.Write(io.Discard, view, shape...); !errors.Is(err, npy.ErrShape) {
			t.Errorf("shape %v: got %v", shape, err)
		}
	}
}
