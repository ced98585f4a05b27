package dataset_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/io/npy"
)

type options = dataset.Options

func list(names string) []string { return strings.Split(names, ",") }

// array returns an NPY file. It panics if the values do not fill the shape.
func array[T npy.Element](values []T, shape ...int) string {
	var b strings.Builder
	w, err := npy.NewWriter[T](&b, shape...)
	if err = errors.Join(err, w.Write(values), w.Close()); err != nil {
		panic(err)
	}
	return b.String()
}

// archive returns an NPZ file, given each array's name and then its contents.
func archive(members ...string) string {
	var b strings.Builder
	z := zip.NewWriter(&b)
	for member := range slices.Chunk(members, 2) {
		w, _ := z.Create(member[0] + ".npy")
		io.WriteString(w, member[1])
	}
	z.Close()
	return b.String()
}

// vectors returns an fvecs file.
func vectors(width int, values ...float32) string {
	var file []byte
	for row := range slices.Chunk(values, width) {
		file, _ = binary.Append(binary.LittleEndian.AppendUint32(file, uint32(width)), binary.LittleEndian, row)
	}
	return string(file)
}

func gzipped(file string) string {
	var b strings.Builder
	z := gzip.NewWriter(&b)
	io.WriteString(z, file)
	z.Close()
	return b.String()
}

// stream hides every method but Read, as a pipe does.
func stream(file string) io.Reader { return struct{ io.Reader }{strings.NewReader(file)} }

func describe(d *dataset.Data) string {
	s := fmt.Sprint(d.Columns, d.X.Rows, d.X.Data)
	if d.Labels != nil {
		s += fmt.Sprintf(" %s=%v", d.LabelColumn, d.Labels)
	}
	if d.Origin != nil {
		s += fmt.Sprintf(" from %.0f", d.Origin)
	}
	if !d.Shape.IsZero() {
		s += " " + d.Shape.String()
	}
	return s
}

func TestRead(t *testing.T) {
	four, pair := []uint8{1, 2, 3, 4}, array([]int64{7, 8}, 2)
	tests := []struct {
		name, file string
		opts       options
		want       string
	}{
		{"label and drop", "id,a,Kind\nx,1,cat\ny,2,3.0\n", options{Label: "kind", Drop: list("ID")}, "[a] 2 [1 2] Kind=[cat 3]"},
		{"label by number", "1,2,cat\n3,4,dog\n", options{Label: "-1"}, "[] 2 [1 2 3 4] 2=[cat dog]"},
		{"keep", "B,extra,a\n2,x,1\n", options{Keep: list("a,b")}, "[a B] 1 [1 2]"},
		{"exact case wins", "T,t\n1,2\n", options{Keep: list("t,T")}, "[t T] 1 [2 1]"},
		{"repeated names", "a,a\n1,2\n", options{Keep: list("a,a")}, "[a a] 1 [1 2]"},
		{"keep without names", "1,2\n", options{Keep: list("a,b")}, "[] 1 [1 2]"},
		{"optional", "a,y\n1,2\n", options{Optional: list("y,z")}, "[a] 1 [1]"},
		{"optional number present", "9,1,2\n", options{Optional: list("0"), Width: 2}, "[] 1 [1 2]"},
		{"optional number absent", "1,2\n", options{Optional: list("0"), Width: 2}, "[] 1 [1 2]"},
		{"row index", ",0,1\n0,5,6\n", options{}, "[0 1] 1 [5 6]"},
		{"shape", "1,2\n", options{Shape: dataset.Shape{Height: 1, Width: 2}}, "[] 1 [1 2] 1x2"},
		{"fill mean", "a,b\n1,\n2,4\nNA,8\n", options{Fill: dataset.FillMean}, "[a b] 3 [1 6 2 4 1.5 8]"},
		{"fill previous", "a,b\n1,\n2,4\nNA,8\n", options{Fill: dataset.FillPrevious}, "[a b] 3 [1 4 2 4 2 8]"},
		{"fill given means", "a,b\n1,\n2,\nNA,\n", options{Fill: dataset.FillMean, Means: []float64{7, 9}}, "[a b] 3 [1 9 2 9 7 9]"},
		{"fill previous from given means", "a,b\n1,\n2,4\nNA,8\n", options{Fill: dataset.FillPrevious, Means: []float64{7, 9}}, "[a b] 3 [1 9 2 4 2 8]"},
		{"given means and an origin", "t,a\n,1\n", options{Fill: dataset.FillMean, Means: []float64{18e8 + 3, 0}, Origin: []float64{18e8, 0}}, "[t a] 1 [3 1] from [1800000000 0]"},
		{"fill zero", "a,b\n1,\n", options{Fill: dataset.FillZero}, "[a b] 1 [1 0]"},
		{"gap that ends the first row", "1,2,\n3,4,\n5,6,7\n", options{Fill: dataset.FillZero}, "[] 3 [1 2 0 3 4 0 5 6 7]"},
		{"separator that ends every row", "1,2,\n3,,\n", options{Fill: dataset.FillZero}, "[] 2 [1 2 3 0]"},
		{"fvecs", vectors(2, 1, 2, 3, 4), options{}, "[] 2 [1 2 3 4]"},
		{"fvecs with labels", vectors(2, 1, 2, 3, 4), options{Label: "0"}, "[] 2 [2 4] 0=[1 3]"},
		{"times", "1800000001,0.1\n1800000002,0.1\n", options{}, "[] 2 [0 0.1 1 0.1] from [1800000001 0]"},
		{"times with a gap", "t,a\n,1\n1800000001,2\n1800000003,3\n", options{Fill: dataset.FillMean}, "[t a] 3 [1 1 0 2 2 3] from [1800000001 0]"},
		{"times as int64", array([]int64{1800000001, 1800000002}, 2), options{}, "[] 2 [0 1] from [1800000001]"},
		{"times as float64", array([]float64{1800000001, 1800000000.5}, 2), options{}, "[] 2 [0 -0.5] from [1800000001]"},
		{"a spike first", "1800000001\n0.1\n", options{}, "[] 2 [1.8e+09 0.1]"},
		{"close but exact", "10000\n10002\n", options{}, "[] 2 [10000 10002]"},
		{"fixed origin", "1800000005\n", options{Origin: []float64{18e8}}, "[] 1 [5] from [1800000000]"},
		{"scalar", array([]float32{5}), options{}, "[] 1 [5]"},
		{"array with labels", array([]float32{1, 0.1, 2, 3}, 2, 2), options{Label: "1"}, "[] 2 [1 2] 1=[0.1 3]"},
		{"colour images", array(four, 1, 1, 2, 2), options{}, "[] 1 [1 2 3 4] 1x2x2"},
		{"channels first", array(make([]uint8, 5), 1, 1, 1, 5), options{}, "[] 1 [0 0 0 0 0] 1x5"},
		{"IDX", "\x00\x00\x08\x03\x00\x00\x00\x01\x00\x00\x00\x02\x00\x00\x00\x01\x05\x06", options{}, "[] 1 [5 6] 2x1"},
		{"archive", archive("y", pair, "x", array(four, 2, 2)), options{Label: "y"}, "[] 2 [1 2 3 4] y=[7 8]"},
		{"labels sort first", archive("A", pair, "X", array(four, 2, 2), "z", array(four, 4)), options{Label: "a"}, "[] 2 [1 2 3 4] A=[7 8]"},
		{"labels named x", archive("x", pair, "data", array(four, 2, 2)), options{Label: "x"}, "[] 2 [1 2 3 4] x=[7 8]"},
		{"archive's only table", archive("a", pair, "b", array(four, 2, 2)), options{}, "[] 2 [1 2 3 4]"},
		{"archive's named array", archive("a", pair, "X", array(four, 2, 2)), options{Array: "a"}, "[] 2 [7 8]"},
		{"not an archive", "PK,b\n1,2\n", options{}, "[PK b] 1 [1 2]"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			for _, src := range []io.Reader{strings.NewReader(tt.file), stream(tt.file), strings.NewReader(gzipped(tt.file))} {
				d, err := dataset.Read(src, tt.opts)
				if err != nil {
					t.Fatal(err)
				}
				if got := describe(d); got != tt.want {
					t.Errorf("got %s, want %s", got, tt.want)
				}
			}
		})
	}
}

func TestReadRefuses(t *testing.T) {
	square := array([]uint8{1, 2, 3, 4}, 2, 2)
	badSum := []byte(gzipped(square))
	badSum[len(badSum)-5]++
	tests := []struct {
		name, file string
		opts       options
		want       error
		mentions   string
	}{
		{"gap", "\ufeffa,b\r\n1,2\r\n3,\r\n", options{}, dataset.ErrGap, `line 3, column "b": missing value; fill gaps with the fill option`},
		{"NaN", array([]float64{1, 2, 3, math.NaN()}, 2, 2), options{}, dataset.ErrGap, "row 1, column 1"},
		{"nothing to fill from", "a,b\n1,\n", options{Fill: dataset.FillMean}, dataset.ErrGap, `column "b"`},
		{"no label", "a,b\n1,x\n2,\n", options{Label: "b"}, dataset.ErrGap, "line 3"},
		{"text", "a,b\n1,x\n", options{}, dataset.ErrText, "drop"},
		{"units", "a,b\ns,kg\n1,2\n", options{}, dataset.ErrText, "units"},
		{"too large", "1,1e39\n", options{Fill: dataset.FillZero}, dataset.ErrRange, "line 1, column 1"},
		{"absent column", "b\n1\n", options{Keep: list("a,b")}, dataset.ErrColumn, `"a"`},
		{"absent number", "1,2\n", options{Drop: list("2")}, dataset.ErrColumn, "0 to 1"},
		{"name without names", "1,2\n", options{Label: "y"}, dataset.ErrColumn, "header"},
		{"two label columns", "y,y,a\n1,2,3\n", options{Label: "y"}, dataset.ErrAmbiguous, "number"},
		{"two columns of the name", "a,A,a\n1,2,3\n", options{Keep: list("a")}, dataset.ErrAmbiguous, "[0 2]"},
		{"carried Latin-1", "a,id\n1,caf\xe9\n", options{Carry: list("id")}, dataset.ErrFormat, `line 2, column "id"`},
		{"fvecs cut", vectors(2, 1, 2, 3, 4)[:23], options{}, dataset.ErrFormat, "within row 1"},
		{"fvecs ragged", vectors(1, 1) + vectors(3, 1, 2, 3), options{}, dataset.ErrFormat, "row 1 has 3 values"},
		{"fvecs NaN", vectors(1, 1, float32(math.NaN())), options{}, dataset.ErrGap, "row 1, column 0"},
		{"ivecs", "\x01\x00\x00\x00\x07\x00\x00\x00", options{}, dataset.ErrType, "ivecs"},
		{"too wide", "1,2,3\n", options{Keep: list("a,b")}, dataset.ErrShape, "drop"},
		{"wrong image", "1,2,3\n", options{Shape: dataset.Shape{Height: 2, Width: 2}}, dataset.ErrShape, "2x2"},
		{"empty", "", options{}, dataset.ErrEmpty, "empty"},
		{"header only", "a,b\n", options{}, dataset.ErrEmpty, "no rows"},
		{"all dropped", "1\n", options{Label: "0"}, dataset.ErrEmpty, "left out"},
		{"empty array", array[uint8](nil, 0, 3), options{}, dataset.ErrEmpty, "[0 3]"},
		{"two arrays in a row", square + square, options{}, dataset.ErrFormat, "longer"},
		{"gzip checksum", string(badSum), options{}, dataset.ErrFormat, "checksum"},
		{"gzip cut", gzipped("1,2\n3,456\n")[:22], options{}, dataset.ErrFormat, "decompress"},
		{"which array", archive("a", square, "b", square), options{}, dataset.ErrAmbiguous, "array option"},
		{"which other array", archive("a", square, "b", square, "c", square), options{Label: "a"}, dataset.ErrAmbiguous, `["a" "b" "c"]`},
		{"only labels", archive("X", square), options{Label: "x"}, dataset.ErrEmpty, "besides"},
		{"absent array", archive("X", square), options{Label: "y"}, dataset.ErrColumn, `["X"]`},
		{"too few labels", archive("X", square, "y", array([]uint8{1}, 1)), options{Label: "y"}, dataset.ErrShape, "shape [1]"},
		{"one-hot labels", archive("X", square, "y", square), options{Label: "y"}, dataset.ErrShape, "one value a row"},
		{"too much text", "1,2\n3,4\n", options{MaxValues: 3}, dataset.ErrLimit, "batches"},
		{"too large an array", square, options{MaxValues: 3}, dataset.ErrLimit, "batches"},
		{"too few means", "1,2\n", options{Means: []float64{1}}, dataset.ErrOption, "Means"},
		{"bad option", "1\n", options{Origin: []float64{math.NaN()}}, dataset.ErrOption, "Origin"},
	}
	for _, tt := range tests {
		_, err := dataset.Read(strings.NewReader(tt.file), tt.opts)
		if !errors.Is(err, tt.want) || !strings.Contains(err.Error(), tt.mentions) {
			t.Errorf("%s: got %v; want %v, mentioning %q", tt.name, err, tt.want, tt.mentions)
		}
	}
}

// Ordinary columns must be plain float32, and close ones must stay distinct.
func TestNarrowing(t *testing.T) {
	const rows = 5000
	rng := rand.New(rand.NewPCG(5, 6))
	var values []float64
	for i := range rows {
		values = append(values, rng.NormFloat64(), 1000+20*rng.Float64(), 1.8e9+100*float64(i), 48.85837+1e-7*float64(i))
	}
	d, err := dataset.Read(strings.NewReader(array(values, rows, 4)), options{})
	if err != nil {
		t.Fatal(err)
	}
	for i := range rows {
		want := values[4*i:]
		if d.X.At(i, 0) != float32(want[0]) || d.X.At(i, 1) != float32(want[1]) || d.At(i, 2) != want[2] || math.Abs(d.At(i, 3)-want[3]) > 1e-10 {
			t.Fatalf("row %d is %v from %v, want %v", i, d.X.Row(i), d.Origin, want[:4])
		}
	}
}

func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestLyingHeaderCostsLittle(t *testing.T) {
	for _, shape := range [][]int{{200_000_000}, {50, 4_000_000}, {1, 200_000_000}} {
		var b bytes.Buffer
		if _, err := npy.NewWriter[uint8](&b, shape...); err != nil {
			t.Fatal(err)
		}
		lie := b.String() + strings.Repeat("\x01", 1000)
		for _, file := range []string{lie, gzipped(lie), archive("X", lie), strings.Replace(lie, "False", "True ", 1)} {
			var err error
			n := allocated(func() { _, err = dataset.Read(strings.NewReader(file), options{}) })
			if n > 4<<20 || !errors.Is(err, dataset.ErrFormat) && !errors.Is(err, dataset.ErrLimit) {
				t.Errorf("shape %v: %d bytes allocated, %v", shape, n, err)
			}
		}
	}
}

func TestExplodingLabelsAreNotRead(t *testing.T) {
	file := archive("X", array([]uint8{1}, 1), "y", array(make([]uint8, 1<<19), 1<<19))
	var err error
	if n := allocated(func() { _, err = dataset.Read(strings.NewReader(file), options{Label: "y"}) }); n > 1<<20 || !errors.Is(err, dataset.ErrShape) {
		t.Errorf("%d bytes allocated, %v", n, err)
	}
}

func TestBombIsRefused(t *testing.T) {
	if testing.Short() {
		t.Skip("unpacks 40 MB")
	}
	bomb := strings.Repeat(gzipped(strings.Repeat(" ", 1<<20)+"\n"), 2000)
	if _, err := dataset.Read(stream(bomb), options{}); !errors.Is(err, dataset.ErrLimit) {
		t.Errorf("got %v", err)
	}
}

func TestReadLabels(t *testing.T) {
	for file, want := range map[string]string{
		"cat\nbig dog\n":                            "cat,big dog",
		"Label\r\ncat\r\n":                          "cat",
		"y\nn\ny\n":                                 "y,n,y",
		"digit\n1.0\n2.000e+00\n":                   "1,2",
		"007\n1.5\n":                                "007,1.5",
		array([]float32{1, 2.5}, 2, 1):              "1,2.5",
		archive("z", array([]uint8{3}, 1)):          "3",
		archive("X", "", "y", array([]uint8{3}, 1)): "3",
	} {
		if got, err := dataset.ReadLabels(strings.NewReader(file)); !slices.Equal(got, list(want)) {
			t.Errorf("%q: got %q, %v; want %s", file, got, err, want)
		}
	}
	for file, want := range map[string]error{"": dataset.ErrEmpty, "1,2\n": dataset.ErrShape, "1\nNaN\n": dataset.ErrGap, "caf\xe9\n": dataset.ErrFormat} {
		if _, err := dataset.ReadLabels(strings.NewReader(file)); !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", file, err, want)
		}
	}
}

func TestParseShape(t *testing.T) {
	for text, want := range map[string]string{"28x28": "28x28", "32X16×3": "32x16x3", "28": "", "0x4": "", "2x-2": "", "1x2x3x4": "", "axb": "", "99999x99999": ""} {
		if got, err := dataset.ParseShape(text); errors.Is(err, dataset.ErrOption) != (want == "") || err == nil && got.String() != want {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func ExampleRead() {
	const file = "Time;Temp;State\n1800000001;21,5;ok\n1800000002;22,25;hot\n"
	d, err := dataset.Read(strings.NewReader(file), dataset.Options{Label: "state"})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(d.Columns, d.X.Row(1), d.Labels)
	fmt.Printf("%.0f\n", d.At(1, 0))
	// Output:
	// [Time Temp] [1 22.25] [ok hot]
	// 1800000002
}
