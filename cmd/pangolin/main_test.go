package main

import (
	"bytes"
	"context"
	stdcsv "encoding/csv"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/io/dataset"
)

// A result is what a command line left behind.
type result struct {
	status         int
	stdout, stderr string
}

// execute runs a command line, whose words are split at spaces.
func execute(ctx context.Context, stdin io.Reader, line string) result {
	var stdout, stderr bytes.Buffer
	status := run(ctx, &console{stdin: stdin, stdout: &stdout, stderr: &stderr, now: time.Now}, strings.Fields(line))
	return result{status, stdout.String(), stderr.String()}
}

// succeed runs a command line that must work, and returns its output.
func succeed(t *testing.T, line string) string {
	t.Helper()
	r := execute(t.Context(), nil, line)
	if r.status != exitOK {
		t.Fatalf("%s: status %d: %s", line, r.status, r.stderr)
	}
	return r.stdout
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFile(t *testing.T, name, text string) {
	t.Helper()
	must(t, os.WriteFile(name, []byte(text), 0o666))
}

func readFile(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	must(t, err)
	return string(data)
}

// snapshot returns the name and contents of every file in the current folder.
func snapshot(t *testing.T) (files []string) {
	t.Helper()
	names, err := filepath.Glob("*")
	must(t, err)
	for _, name := range names {
		files = append(files, name, readFile(t, name))
	}
	return files
}

const tableRows = 60

// setUp moves to a new folder that holds data.csv, with columns a, b, c and
// class, and a model of it named m. It returns the model and its rows.
func setUp(t *testing.T) (*pangolin.Model, *dataset.Data) {
	t.Helper()
	t.Chdir(t.TempDir())
	text := "a,b,c,class\n"
	for i := range tableRows {
		s := float64(i) / 20
		text += fmt.Sprintf("%.4f,%.4f,%.4f,%s\n", 100*s, math.Sin(s), 5+math.Cos(s), []string{"low", "high"}[i/30])
	}
	writeFile(t, "data.csv", text)
	succeed(t, "train cae data.csv -label class -hidden 4 -epochs 5 -o m")
	m, err := pangolin.LoadFile("m")
	must(t, err)
	data, err := dataset.Open("data.csv", dataset.Options{Label: "class"})
	must(t, err)
	return m, data
}

// parseTable reads output with the standard library.
func parseTable(t *testing.T, text string) (header string, values []float32) {
	t.Helper()
	records, err := stdcsv.NewReader(strings.NewReader(text)).ReadAll()
	must(t, err)
	for _, cell := range slices.Concat(records[1:]...) {
		v, err := strconv.ParseFloat(cell, 32)
		must(t, err)
		values = append(values, float32(v))
	}
	return strings.Join(records[0], ","), values
}

func TestMistakesChangeNothing(t *testing.T) {
	setUp(t)
	writeFile(t, "nan.csv", "a,b,c\n1,2,3\n4,NaN,6\n")
	writeFile(t, "gap.csv", "\ufeffa,b\r\n1,2\r\n3,\r\n")
	writeFile(t, "bytes.csv", "0,255\n255,3\n")
	writeFile(t, "b.csv", "b\n1\n")
	writeFile(t, "far.csv", "a,b,c\n1,3e38,1\n")
	writeFile(t, "labels.txt", "1\n2\n")
	writeFile(t, "old.csv", "precious")
	writeFile(t, "cut", readFile(t, "m")[:200])

	checkMistakes(t, []mistake{
		{"", exitUsage, "Usage"},
		{"fit", exitUsage, `"fit"`},
		{"encode m", exitUsage, "DATA is missing"},
		{"info m m", exitUsage, "too many"},
		{"encode m data.csv -bogus", exitUsage, "-bogus"},
		{"encode m data.csv -workers -1", exitUsage, "-workers"},
		{"encode m data.csv -o out.xlsx", exitUsage, ".npy"},
		{"encode m data.csv -o out.png", exitUsage, "not images"},
		{"encode m data.csv -o data.csv", exitUsage, "would replace"},
		{"train pca data.csv -o m", exitUsage, "caeh"},
		{"train ae data.csv", exitUsage, "-o"},
		{"train ae data.csv -o ./data.csv", exitUsage, "would replace"},
		{"train ae data.csv -o m -hidden 4,0", exitUsage, "-hidden"},
		{"train ae data.csv -o m -rate 0", exitUsage, "-rate"},
		{"train ae data.csv -o m -contraction NaN", exitUsage, "-contraction"},
		{"train ae data.csv -o m -label class -labels labels.txt", exitUsage, "not both"},
		{"train ae data.csv -o m -label class -hidden 2000000000,2000000000", exitUsage, "Hidden"},
		{"tangents m data.csv -dim 4", exitUsage, "3 columns"},
		{"tangents m data.csv -o t.npy -values ./t.npy", exitUsage, "both"},
		{"tangents m -", exitUsage, "-dim"},
		{"sample m -n 0", exitUsage, "-n"},
		{"plot weights m -o p.png", exitUsage, "filters"},
		{"plot filters m -o p.gif", exitUsage, ".svg"},
		{"plot tangents m -o p.png", exitUsage, "needs DATA"},
		{"plot loss m -compare m -o p.png", exitUsage, "spectrum"},
		{"plot samples m -n 2000000000 -o p.png", exitUsage, "-n"},

		{"train ae data.csv -o m -label class -rate 1e6", exitFailure, "diverged"},
		{"train ae nan.csv -o m", exitFailure, `line 3, column "b"`},
		{"train ae gap.csv -o new", exitFailure, `line 3, column "b": missing value; fill gaps with the -fill option`},
		{"train ae bytes.csv -o m -scale none -loss cross-entropy", exitFailure, "255"},
		{"train ae data.csv -o m", exitFailure, `"class"`},
		{"train ae data.csv -o m -drop class -labels labels.txt", exitFailure, "2 labels"},
		{"train ae data.csv -o m -label class -shape 2x2", exitFailure, "2x2"},
		{"train ae absent.csv -o m", exitFailure, "absent.csv"},
		{"train ae - -o absent/m", exitFailure, "cannot write"},
		{"encode m bytes.csv -o old.csv", exitFailure, "2 columns, and 3"},
		{"encode m b.csv -o old.csv", exitFailure, `"a"`},
		{"encode m far.csv -o old.csv", exitFailure, `"b"`},
		{"reconstruct m nan.csv -o old.csv", exitFailure, "line 3"},
		{"tangents m nan.csv -dim 1 -o t.npy -values old.csv", exitFailure, "line 3"},
		{"encode data.csv m", exitFailure, "data.csv: not a model"},
		{"info cut", exitFailure, "damaged"},
	})
}

// A mistake is a command line that must fail, with a message.
type mistake struct {
	line   string
	status int
	says   string
}

func checkMistakes(t *testing.T, mistakes []mistake) {
	t.Helper()
	before := snapshot(t)
	for _, c := range mistakes {
		if r := execute(t.Context(), nil, c.line); r.status != c.status || !strings.Contains(r.stderr, c.says) || r.stdout != "" {
			t.Errorf("%s: got %+v, want status %d and %q", c.line, r, c.status, c.says)
		}
		if !slices.Equal(snapshot(t), before) {
			t.Fatalf("%s changed the files", c.line)
		}
	}
}

func TestFlagsGoAnywhere(t *testing.T) {
	setUp(t)
	succeed(t, "train -o first -hidden=4 cae --epochs 5 -label -1 data.csv")
	must(t, os.Rename("data.csv", "-data"))
	succeed(t, "train -o second -hidden 4 -epochs 5 -label 3 -workers 1 -- cae -data")
	if want := readFile(t, "m"); readFile(t, "first") != want || readFile(t, "second") != want {
		t.Error("the models differ")
	}
}

func TestHelpCoversEveryCommand(t *testing.T) {
	overview := succeed(t, "help")
	for _, cmd := range commands {
		help := succeed(t, "help "+cmd.name)
		if !strings.Contains(overview, cmd.summary) || !strings.Contains(help, cmd.summary) || help != succeed(t, cmd.name+" -h") {
			t.Errorf("help for %s:\n%s", cmd.name, help)
		}
	}
}

func TestHelpDescribesEachKind(t *testing.T) {
	for _, f := range families {
		for _, kind := range f.kinds {
			help := succeed(t, "train "+kind+" -h")
			if !strings.HasPrefix(help, "Usage: pangolin train "+kind+" DATA") || !strings.Contains(help, f.about) || strings.Contains(help, "KIND is one of") {
				t.Errorf("help for %s:\n%s", kind, help)
			}
		}
	}
	if help := succeed(t, "train nothing -h"); !strings.Contains(help, "KIND is one of") {
		t.Errorf("help for an unknown kind:\n%s", help)
	}
}

func TestHelpForOneKind(t *testing.T) {
	for line, want := range map[string][2]bool{"train -h": {true, true}, "train cae -h": {true, false}, "help train knn": {false, true}} {
		help := succeed(t, line)
		if got := [2]bool{strings.Contains(help, "-epochs"), strings.Contains(help, "-shortlist")}; got != want || !strings.Contains(help, "-drop") {
			t.Errorf("%s prints:\n%s", line, help)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "data.csv", "=1+1,\"<b>,\x1b[2J\u009b\"\n1,2\n3,5\n4,4\n")
	succeed(t, "train ae data.csv -epochs 1 -o m")

	var screen bytes.Buffer
	terminal := &console{stdin: strings.NewReader("x,\"y\x1b[2J\"\n1,2\n"), stdout: &screen, stderr: &screen, now: time.Now, stdoutIsTerminal: true}
	for _, line := range []string{"info m", "reconstruct m data.csv", "eval m -", "info \x1b[2J"} {
		run(t.Context(), terminal, strings.Fields(line))
		if !strings.Contains(screen.String(), `\x1b[2J`) || strings.ContainsFunc(screen.String(), func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
			t.Errorf("%q shows %q", line, screen.String())
		}
		screen.Reset()
	}

	succeed(t, "reconstruct m data.csv -o out.csv")
	if header, _ := parseTable(t, readFile(t, "out.csv")); !strings.HasPrefix(header, "'=1+1,<b>,") {
		t.Errorf("header %q", header)
	}
	succeed(t, "eval m out.csv")
	succeed(t, "plot filters m -o out.svg")
	if svg := readFile(t, "out.svg"); strings.Contains(svg, "<b>") || !strings.Contains(svg, "&lt;b&gt;") {
		t.Error("the name is not escaped in the SVG")
	}
}
