package shipping

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/pangolin-ml/pangolin/internal/sharedtest"
)

// tolerance is what docs/embedding.md states: two answers differ by at most this share of 1 + |answer|.
const tolerance = 1e-4

// writeTable writes rows near a curved sheet, in mixed units. Every strayth row lies off it, if stray is not 0.
func writeTable(t *testing.T, path string, seed uint64, rows, stray int) {
	rng, text := rand.New(rand.NewPCG(seed, 0)), []byte("a,b,c,d,e,f,side\n")
	for i := range rows {
		u, v, noise := rng.Float64(), rng.Float64(), 0.02
		if stray > 0 && i%stray == 0 {
			noise = 0.3 * rng.Float64()
		}
		for j, unit := range []float64{1, 100, 0.01, 5, 1, 1000} {
			value := math.Sin(2*u*math.Cos(float64(j))+2*v*math.Sin(float64(3*j))) + noise*rng.NormFloat64()
			text = fmt.Appendf(text, "%.6g,", unit*(2+value))
		}
		text = fmt.Appendln(text, u < v)
	}
	must(t, os.WriteFile(path, text, 0o666))
}

func TestModelsFromAMD64AnswerAlikeOnARM(t *testing.T) {
	dir := t.TempDir()
	writeTable(t, filepath.Join(dir, "train.csv"), 1, 400, 0)
	writeTable(t, filepath.Join(dir, "test.csv"), 2, 300, 3)
	for _, c := range []struct{ train, queries string }{
		{"ae -epochs 20", "encode reconstruct"},
		{"dae -epochs 20", "reconstruct"},
		{"cae -epochs 20", "reconstruct"},
		{"caeh -epochs 20", "reconstruct"},
		{"mae -epochs 20", "reconstruct"},
		{"knn", "neighbors classify"},
		{"knn -tangents pca -dim 2 -shortlist 20", "neighbors classify"},
		{"parzen", "density classify"},
		{"mparzen -dim 2 -k 8", "density classify"},
		{"nlparzen -dim 2 -k 8 -epochs 5", "density"},
		{"gmm -components 4", "density classify"},
		{"energy -epochs 10", "reconstruct"},
		{"mtc -hidden 32 -pretraining 2 -epochs 5", "classify"},
	} {
		t.Run(c.train, func(t *testing.T) {
			host.command(t, dir, "train "+c.train+" train.csv -label side -o model")
			for _, query := range strings.Fields(c.queries) {
				wantAlike(t, tolerance, func(p processor) string { return p.command(t, dir, query+" model test.csv") })
			}
		})
	}
}

func TestDetectorsFromAMD64FlagAlikeOnARM(t *testing.T) {
	dir := t.TempDir()
	writeTable(t, filepath.Join(dir, "train.csv"), 1, 1000, 0)
	writeTable(t, filepath.Join(dir, "test.csv"), 2, 300, 3)
	for flags, tolerance := range map[string]float64{
		"-on patch": 0, "-on knn": 0, "-window 3": 0,
		"-on dae -epochs 20": tolerance, "-on gmm -components 4": tolerance, "-on parzen": tolerance, "-on energy -epochs 10": tolerance,
	} {
		t.Run(flags, func(t *testing.T) { checkDetector(t, dir, "train.csv -drop side "+flags, "test.csv", tolerance) })
	}
	for _, set := range []string{"annthyroid", "breastw", "cardio", "fault", "pageblocks", "pima", "vowels"} {
		t.Run(set, func(t *testing.T) {
			for _, part := range []string{".train.npz", ".test.npz"} {
				must(t, os.Symlink(sharedtest.Path(t, "anomaly/"+set+part), filepath.Join(dir, set+part)))
			}
			checkDetector(t, dir, set+".train.npz", set+".test.npz", 0)
		})
	}
}

// checkDetector compares scores and flags. A percentile is a step function of the score, and is left out.
func checkDetector(t *testing.T, dir, training, test string, tolerance float64) {
	host.command(t, dir, "train detector -o model "+training)
	table := wantAlike(t, tolerance, func(p processor) string {
		return percentiles.ReplaceAllString(p.command(t, dir, "score -blame 0 model "+test), "")
	})
	if !strings.HasPrefix(table, "score,anomaly\n") || !strings.Contains(table, ",0\n") || !strings.Contains(table, ",1\n") {
		t.Errorf("there are not both flags to compare in %.200q", table)
	}
}

var percentiles = regexp.MustCompile(`(?m),[^,\n]*$`)

// command runs the pangolin that make dist builds for p.
func (p processor) command(t *testing.T, dir, args string) string {
	t.Helper()
	return p.run(t, dir, shipped(t, "linux", p.arch), strings.Fields(args)...)
}

// wantAlike requires that every processor prints the host's table, within the
// tolerance. That leaves no room in text, flags or row numbers.
func wantAlike(t *testing.T, tolerance float64, tableOn func(processor) string) (table string) {
	t.Helper()
	cells := func(table string) []string { return strings.Split(strings.ReplaceAll(table, "\n", ","), ",") }
	table = tableOn(host)
	want := cells(table)
	for _, p := range processors[1:] {
		got, worst := cells(tableOn(p)), 0.0
		if len(got) != len(want) {
			t.Fatalf("there are %d cells on %s, and %d on amd64", len(got), p.arch, len(want))
		}
		for i := range got {
			if got[i] == want[i] {
				continue
			}
			x, xErr := strconv.ParseFloat(got[i], 64)
			y, yErr := strconv.ParseFloat(want[i], 64)
			if worst = max(worst, math.Abs(x-y)/(1+math.Abs(y))); xErr != nil || yErr != nil || !(worst <= tolerance) {
				t.Fatalf("cell %d is %s on %s, and %s on amd64", i, got[i], p.arch, want[i])
			}
		}
		t.Logf("%s differs by at most %.2g", p.arch, worst)
	}
	return table
}
