package main

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// testdata/version1 has a model of each kind, and in MODEL.COMMAND.csv the answer
// that it gave when it was saved. Those files are never made again.
func TestReleasedModelsStillAnswer(t *testing.T) {
	t.Chdir("testdata/version1")
	answers, err := filepath.Glob("*.*.csv")
	must(t, err)
	kinds := []string{"imported"}
	for _, f := range families {
		kinds = append(kinds, f.kinds...)
	}
	for _, kind := range kinds {
		if !slices.ContainsFunc(answers, func(name string) bool { return strings.HasPrefix(name, kind+".") }) {
			t.Errorf("no %s model has been kept", kind)
		}
	}
	cells := func(table string) []string { return strings.Fields(strings.ReplaceAll(table, ",", " ")) }
	agree := func(a, b string) bool {
		x, xErr := strconv.ParseFloat(a, 64)
		y, yErr := strconv.ParseFloat(b, 64)
		return a == b || xErr == nil && yErr == nil && math.Abs(x-y) <= 2e-3+1e-4*math.Abs(y)
	}
	for _, name := range answers {
		want, err := os.ReadFile(name)
		must(t, err)
		parts := strings.Split(name, ".")
		if got := succeed(t, parts[1]+" "+parts[0]+".safetensors rows.csv"); !slices.EqualFunc(cells(got), cells(string(want)), agree) {
			t.Errorf("%s is now\n%s\nand was\n%s", name, got, want)
		}
	}
}

func TestAModelWithoutMeansSaysWhatFillsItsGaps(t *testing.T) {
	t.Chdir("testdata/version1")
	for line, noted := range map[string]bool{"neighbors index.safetensors": true, "score detector.safetensors": false} {
		if r := execute(t.Context(), nil, line+" rows.csv -fill mean"); r.status != exitOK || strings.Contains(r.stderr, "holds no means") != noted {
			t.Errorf("%s: status %d, and the notes %q", line, r.status, r.stderr)
		}
	}
}
