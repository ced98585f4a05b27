package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/io/npy"
	"github.com/pangolin-ml/pangolin/mat"
)

func readArray(t *testing.T, name string) (shape []int, values []float32) {
	t.Helper()
	r, err := npy.NewReader(strings.NewReader(readFile(t, name)))
	must(t, err)
	values = make([]float32, r.Len())
	_, err = r.ReadFloat32s(values)
	must(t, err)
	return r.Shape(), values
}

func TestResultsMatchTheLibraryInEveryFormat(t *testing.T) {
	m, data := setUp(t)
	var reconstructed, samples dataset.Data
	codes := mat.New(tableRows, 4)
	must(t, m.EncodeBatch(t.Context(), codes, data))
	must(t, m.ReconstructBatch(t.Context(), &reconstructed, data))
	must(t, m.Sample(t.Context(), &samples, 7, pangolin.SampleConfig{Seed: 3, Step: 0.2}))

	for _, c := range []struct {
		line, header string
		want         mat.Matrix
	}{
		{"encode m data.csv", "h0,h1,h2,h3", codes},
		{"reconstruct m data.csv", "a,b,c", reconstructed.X},
		{"sample m -n 7 -seed 3 -step 0.2", "a,b,c", samples.X},
	} {
		text := succeed(t, c.line)
		if header, values := parseTable(t, text); header != c.header || !slices.Equal(values, c.want.Data) {
			t.Errorf("%s prints:\n%s", c.line, text)
		}
		if succeed(t, c.line+" -o out.CSV") != "" || readFile(t, "out.CSV") != text {
			t.Errorf("%s writes another CSV file than it prints", c.line)
		}
		succeed(t, c.line+" -o out.npy")
		if shape, values := readArray(t, "out.npy"); !slices.Equal(shape, []int{c.want.Rows, c.want.Cols}) || !slices.Equal(values, c.want.Data) {
			t.Errorf("%s writes a wrong array of shape %v", c.line, shape)
		}
	}

	var got map[string]float64
	must(t, json.Unmarshal([]byte(succeed(t, "eval m data.csv")), &got))
	want := 0.0
	for i, v := range data.X.Data {
		want += math.Pow(float64(v-reconstructed.X.Data[i]), 2) / (3 * tableRows)
	}
	if got["rows"] != tableRows || !(math.Abs(got["reconstruction_mse"]/want-1) < 1e-4) {
		t.Errorf("eval gives %v, want an MSE of %v", got, want)
	}
}

func TestTangents(t *testing.T) {
	m, data := setUp(t)
	tangents, values := mat.New(2*tableRows, 3), mat.New(tableRows, 2)
	must(t, m.TangentsBatch(t.Context(), tangents, values, data))

	succeed(t, "tangents m data.csv -dim 2 -o t.npy -values s.npy")
	if shape, got := readArray(t, "t.npy"); !slices.Equal(shape, []int{tableRows, 2, 3}) || !slices.Equal(got, tangents.Data) {
		t.Errorf("wrong tangents, of shape %v", shape)
	}
	if shape, got := readArray(t, "s.npy"); !slices.Equal(shape, []int{tableRows, 2}) || !slices.Equal(got, values.Data) {
		t.Errorf("wrong values, of shape %v", shape)
	}

	between := (values.At(1, 0) + values.At(1, 1)) / 2
	header, got := parseTable(t, succeed(t, fmt.Sprint("tangents m data.csv -dim 2 -threshold ", between)))
	want := slices.Concat([]float32{1, 0}, tangents.Row(2), []float32{1, 1, 0, 0, 0})
	if header != "row,tangent,a,b,c" || !slices.Equal(got[10:20], want) {
		t.Errorf("row 1 is %v under %q, want %v", got[10:20], header, want)
	}

	r := execute(t.Context(), nil, "tangents m data.csv -o t.npy")
	if shape, _ := readArray(t, "t.npy"); shape[1] != 1 || !strings.Contains(r.stderr, "-dim 1") {
		t.Errorf("a curve gets tangents of shape %v, and the note %q", shape, r.stderr)
	}
}

func TestInputsNeedOnlyTheModelsColumns(t *testing.T) {
	setUp(t)
	encode := func(text string) result { return execute(t.Context(), strings.NewReader(text), "encode m -") }
	want := encode("a,b,c\n1.5,2,3\n")
	for _, text := range []string{"note,c,b,a\nfine,3,2,1.5\n", "1.5,2,3\n", "A;B;C;class\r\n1,5;2;3;low\r\n"} {
		if got := encode(text); got.stdout != want.stdout || got.status != exitOK {
			t.Errorf("%q gives %+v, want %+v", text, got, want)
		}
	}
}

func TestManyBatches(t *testing.T) {
	setUp(t)
	n := 2*batchRows(3) + 5
	succeed(t, fmt.Sprint("sample m -moves 1 -o many.npy -n ", n))
	shape, values := readArray(t, "many.npy")
	if batch := 3 * batchRows(3); shape[0] != n || slices.Equal(values[:batch], values[batch:2*batch]) {
		t.Errorf("%d samples of %d, or the batches repeat", shape[0], n)
	}
	lines := strings.Split(succeed(t, "tangents m many.npy -dim 1"), "\n")
	if len(lines) != n+2 || !strings.HasPrefix(lines[n], fmt.Sprint(n-1, ",0,")) {
		t.Errorf("%d lines for %d rows", len(lines), n)
	}
}

func TestTimesKeepTheirDigits(t *testing.T) {
	t.Chdir(t.TempDir())
	text := "time,x\n"
	for i := range 64 {
		text += fmt.Sprintf("%d,%d\n", 1_800_000_000+i, i)
	}
	writeFile(t, "data.csv", text)
	succeed(t, "train ae data.csv -hidden 1 -activation linear -epochs 200 -rate 0.03 -o m")
	succeed(t, "reconstruct m data.csv -o out.npy")
	array, err := dataset.Open("out.npy", dataset.Options{})
	must(t, err)
	for i, line := range strings.Fields(succeed(t, "reconstruct m data.csv"))[1:] {
		got, err := strconv.ParseFloat(strings.Split(line, ",")[0], 64)
		if want := 1.8e9 + float64(i); err != nil || math.Abs(got-want) > 0.25 || math.Abs(array.At(i, 0)-want) > 0.25 {
			t.Fatalf("row %d is %s, and in the array %.2f", i, line, array.At(i, 0))
		}
	}
}

func TestStandardInputIsAnsweredAsItArrives(t *testing.T) {
	setUp(t)
	want := strings.SplitAfter(succeed(t, "encode m data.csv"), "\n")
	stdin, feed := io.Pipe()
	answers, stdout := io.Pipe()
	status := make(chan int)
	go func() {
		status <- run(t.Context(), &console{stdin: stdin, stdout: stdout, stderr: io.Discard, now: time.Now}, []string{"encode", "m", "-"})
	}()

	lines := bufio.NewReader(answers)
	expect := func(want string) {
		t.Helper()
		if got, err := lines.ReadString('\n'); got != want {
			t.Fatalf("got %q, error %v, want %q", got, err, want)
		}
	}
	for i, line := range strings.SplitAfter(readFile(t, "data.csv"), "\n")[:5] {
		io.WriteString(feed, line)
		if i == 1 {
			expect(want[0])
		}
		if i >= 1 {
			expect(want[i])
		}
	}
	feed.Close()
	if got := <-status; got != exitOK {
		t.Errorf("status %d", got)
	}
}

// A stalled stream interrupts the command that reads it, and hangs.
type stalled struct {
	interrupt func()
	released  <-chan struct{}
}

func (s stalled) Read([]byte) (int, error) {
	s.interrupt()
	<-s.released
	return 0, os.ErrClosed
}

func TestInterruptLeavesFilesAlone(t *testing.T) {
	setUp(t)
	writeFile(t, "old.npy", "precious")
	writeFile(t, "old.png", "precious")
	before := snapshot(t)
	check := func(line string, r result) {
		if r.status != exitFailure || !strings.Contains(r.stderr, "interrupted") || !slices.Equal(snapshot(t), before) {
			t.Errorf("%s: %+v, or the files changed", line, r)
		}
	}
	for _, line := range []string{
		"train ae - -label class -o m", "encode m - -o old.npy", "tangents m - -dim 1 -o new.npy -values old.npy",
		"eval m -", "plot embedding m - -o old.png",
	} {
		ctx, cancel := context.WithCancel(t.Context())
		stdin := io.MultiReader(strings.NewReader(readFile(t, "data.csv")), stalled{cancel, t.Context().Done()})
		check(line, execute(ctx, stdin, line))
	}

	// Progress reads the clock at every step, which times an interrupt in mid-run.
	for _, line := range []string{"train ae data.csv -label class -epochs 1000000 -o m", "sample m -moves 1 -n 1000000000 -o old.npy"} {
		ctx, cancel := context.WithCancel(t.Context())
		var stderr strings.Builder
		ticks := 0
		now := func() time.Time {
			if ticks++; ticks == 4 {
				cancel()
			}
			return time.Time{}
		}
		status := run(ctx, &console{stdout: io.Discard, stderr: &stderr, now: now}, strings.Fields(line))
		check(line, result{status: status, stderr: stderr.String()})
		cancel()
	}
}

func TestGapsAreFilledFromTraining(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "data.csv", "a,b,class\n1,1800000002,x\n2,1800000001,y\n4,1800000008,x\n9,1800000005,y\n")
	writeFile(t, "full.csv", "a,b\n4,1800000004\n")
	writeFile(t, "alone.csv", "a,b\nNaN,NaN\n")
	writeFile(t, "among.csv", "b,a\nNaN,NaN\n1800000020,50\n")
	for train, query := range map[string]string{
		"detector":                  "score",
		"detector -scale unit":      "score",
		"knn -scale none":           "neighbors",
		"parzen -sigma 1":           "density",
		"mparzen -scale unit":       "classify",
		"ae -epochs 1":              "encode",
		"dae -epochs 1 -scale unit": "reconstruct",
	} {
		succeed(t, "train "+train+" data.csv -label class -o m")
		want := succeed(t, query+" m full.csv")
		for _, rest := range []string{"alone.csv -fill mean", "among.csv -fill mean", "among.csv -fill previous"} {
			if got := succeed(t, query+" m "+rest); !strings.HasPrefix(got, want) {
				t.Errorf("%s, %s gives\n%sand the means give\n%s", train, rest, got, want)
			}
		}
	}
}
