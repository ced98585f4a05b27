package main

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/energy"
	"github.com/pangolin-ml/pangolin/parzen"
)

// densityAt trains a model on some rows, and returns its log-density at a row from standard input.
func densityAt(t *testing.T, flags, rows, query string) float64 {
	t.Helper()
	writeFile(t, "rows.csv", rows)
	succeed(t, "train "+flags+" rows.csv -o density")
	r := execute(t.Context(), strings.NewReader(query), "density density -")
	if r.status != exitOK || !strings.HasPrefix(r.stdout, "log_density\n") {
		t.Fatalf("%s: %+v", flags, r)
	}
	_, values := parseTable(t, r.stdout)
	return float64(values[0])
}

func evalOf(t *testing.T, line string) (result map[string]any) {
	t.Helper()
	must(t, json.Unmarshal([]byte(succeed(t, "eval "+line)), &result))
	return result
}

func TestKnownLogDensities(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "weights.txt", "\ufeffcount\r\n3\r\n1\r\n")
	const unit = "parzen -scale none -sigma 1"
	wide := strings.Repeat("7,", 999) + "7"
	for _, c := range []struct {
		flags, rows, query string
		want               float64
	}{
		{unit, "0\n1", "100", -4902.112086},
		{unit, wide, wide, -918.938533},
		{"parzen -sigma 0.1", wide, wide, 1383.646560},
		{unit, "0,5\n1,5\n2,5", "1,5.0", -2.142113},
		{unit, "0\n0\n0\n2", "0", -1.162497},
		{unit + " -weights weights.txt", "0\n2", "0", -1.162497},
		{unit + " -weight n", "N;x\n1,5;0\n0,5;2", "0", -1.162497},
		{unit + " -weight n", "x,n\n0,3\n2,1", "n,x\n9,0", -1.162497},
		{unit + " -label y -priors <=a=3,b=1", "x,y\n0,<=a\n2,b", "0", -1.162497},
		{"gmm -k 1 -sigma 0.1", "-1,0\n1,0", "1.0,0", -0.035317},
		{"gmm -components 1 -dim full -sigma 0.1 -scale none", "-1,0\n1,0", "0.0,1", -49.540267},
	} {
		if got := densityAt(t, c.flags, c.rows, c.query); math.Abs(got-c.want) > 1e-3+1e-5*math.Abs(c.want) {
			t.Errorf("%s on %.20q: got %v, want %v", c.flags, c.rows, got, c.want)
		}
	}
	for _, flags := range []string{"parzen", "parzen -scale none"} {
		if fall := densityAt(t, flags, "0\n1\n2\n3\n4", "1") - densityAt(t, flags, "0\n20\n40\n60\n80", "20"); math.Abs(fall-2.995732) > 1e-3 {
			t.Errorf("%s: scaling by 20 takes off %v", flags, fall)
		}
		for _, rows := range []string{strings.Repeat("0\n", 9) + "4", "0\n0\n1\n1\n2\n2"} {
			if between := densityAt(t, flags, rows, "0.5"); !(between > -4) {
				t.Errorf("%s on %q has the log-density %v between rows", flags, rows, between)
			}
		}
	}
}

func TestDensitiesMatchTheLibrary(t *testing.T) {
	_, data := setUp(t)
	for line, method := range map[string]pangolin.Method{
		"parzen -priors equal":   pangolin.Density{Priors: map[string]float64{"low": 1, "high": 1}},
		"mparzen -k 5 -sigma .2": pangolin.Density{Config: parzen.Config{Estimator: parzen.Manifold, K: 5, Sigma: 0.2}},
		"nlparzen -k 4 -k-mean 2 -dim 1 -sigma .2 -hidden 3 -batch 9 -rate .1 -epochs 2 -seed 5": pangolin.Density{Config: parzen.Config{
			Estimator: parzen.NonLocal, K: 4, KMean: 2, Dim: 1, Sigma: 0.2, Hidden: 3, Batch: 9, Rate: 0.1, Epochs: 2, Seed: 5,
		}},
		"gmm -components 2 -dim 1 -epochs 3": pangolin.Density{Config: parzen.Config{Estimator: parzen.Mixture, Components: 2, Dim: 1, Epochs: 3}},
		"energy -method denoising -hidden 4,3 -sigma .3 -dim 2 -rank 1 -projection 0 -rate .02 -batch 20 -epochs 2 -seed 5": pangolin.Energy{
			Method: energy.Denoising, Hidden: []int{4, 3}, Sigma: 0.3, Dim: 2, Rank: 1, Projection: energy.Off, Rate: 0.02, Batch: 20, Epochs: 2, Seed: 5,
		},
	} {
		report := succeed(t, "train "+line+" data.csv -label class -o new")
		m, err := pangolin.Train(t.Context(), data, pangolin.Config{Method: method})
		must(t, err)
		file, err := m.MarshalBinary()
		must(t, err)
		if readFile(t, "new") != string(file) || report != succeed(t, "info new") || !hasLine(report, "kind", strings.Fields(line)[0]) {
			t.Errorf("%s gives another model than %+v, and prints:\n%s", line, method, report)
		}

		want := make([]float64, tableRows)
		_, query := likelihoodOf(m)
		must(t, query(t.Context(), want, data))
		succeed(t, "density new data.csv -o out.npy")
		_, printed := parseTable(t, succeed(t, "density new data.csv"))
		if _, saved := readArray(t, "out.npy"); !slices.EqualFunc(printed, want, func(p float32, w float64) bool { return p == float32(w) }) || !slices.Equal(saved, printed) {
			t.Errorf("%s prints %v and saves %v, want %v", line, printed, saved, want)
		}
	}
}

func TestBayesClassifier(t *testing.T) {
	setUp(t)
	r := execute(t.Context(), nil, "train mparzen data.csv -label class -k 99 -dim 1 -priors low=1,high=3 -o bayes")
	if !strings.Contains(r.stderr, "chose -sigma ") || !strings.Contains(r.stderr, "took -k 59") || !hasLine(r.stdout, "priors", "high=0.75, low=0.25") {
		t.Errorf("training gives %+v", r)
	}
	succeed(t, "train parzen data.csv -label class -sigma 0.05 -o bayes")
	if got := evalOf(t, "bayes data.csv"); got["errors"] != 0.0 || got["mean_log_density"] == nil {
		t.Errorf("eval gives %v", got)
	}
	succeed(t, "sample bayes -n 5 -class low -o low.csv")
	if got := succeed(t, "classify bayes low.csv"); strings.Count(got, "\nlow,") != 5 {
		t.Errorf("samples of one class are classified as:\n%s", got)
	}
	if got := evalOf(t, "bayes low.csv"); got["errors"] != nil || got["mean_log_density"] == nil {
		t.Errorf("without labels, eval gives %v", got)
	}
}

func TestEnergyIsNeverShownAsADensity(t *testing.T) {
	setUp(t)
	succeed(t, "train energy data.csv -drop class -hidden 4 -dim 1 -epochs 2 -o e")
	succeed(t, "train knn data.csv -label class -tangents e -k 1 -o voter")
	succeed(t, "plot density e data.csv -o out.svg")
	if svg := readFile(t, "out.svg"); strings.Contains(svg, "density") || !strings.Contains(svg, ">energy<") {
		t.Error("the picture is not labelled as an energy")
	}
	for line, start := range map[string]string{
		"density e data.csv":                 "energy\n",
		"eval e data.csv":                    `{"rows":60,"reconstruction_mse":`,
		"reconstruct e data.csv":             "a,b,c\n",
		"sample e -n 2 -moves 2 -keep-noise": "a,b,c\n",
		"tangents e data.csv":                "row,tangent,a,b,c\n",
		"eval voter data.csv":                `{"rows":60,"errors":0,`,
	} {
		if got := succeed(t, line); !strings.HasPrefix(got, start) || strings.Contains(got, "density") {
			t.Errorf("%s prints %.80q", line, got)
		}
	}
}

func TestPlotsOfDensities(t *testing.T) {
	setUp(t)
	succeed(t, "train energy data.csv -drop class -hidden 4 -epochs 2 -o e")
	succeed(t, "train parzen data.csv -drop class -sigma 0.2 -o three")
	succeed(t, "train gmm data.csv -drop class,c -k 1 -sigma 0.2 -o two")
	succeed(t, "train parzen data.csv -drop class,c,b -sigma 0.2 -o one")
	for line, text := range map[string]string{
		"density one data.csv":                       "density",
		"density two":                                "log-density",
		"density three data.csv -compare e":          "e (energy)",
		"samples three data.csv -n 5":                "samples",
		"spectrum e data.csv -n 5":                   "mean eigenvalue k, over C",
		"tangents e data.csv -n 5 -dim 1 -compare m": "tangent 1",
		"reconstructions e data.csv":                 "c",
		"loss e":                                     "training",
	} {
		if succeed(t, "plot "+line+" -o out.svg"); !strings.Contains(readFile(t, "out.svg"), ">"+text+"</text>") {
			t.Errorf("%s does not show %q", line, text)
		}
	}
}

func TestMistakesWithDensities(t *testing.T) {
	setUp(t)
	succeed(t, "train parzen data.csv -drop class -sigma 1 -o p")
	succeed(t, "train energy data.csv -drop class -hidden 4 -epochs 1 -o e")
	writeFile(t, "two.txt", "1\n2\n")
	writeFile(t, "nan.csv", "a,b,c\n1,2,3\n4,NaN,6\n")
	checkMistakes(t, []mistake{
		{"train parzen data.csv -k 3 -o new", exitUsage, "-k does not apply to parzen"},
		{"train parzen data.csv -sigma 0 -o new", exitUsage, "-sigma"},
		{"train gmm data.csv -dim most -o new", exitUsage, "or full"},
		{"train parzen data.csv -priors low -o new", exitUsage, "LABEL=WEIGHT"},
		{"train parzen data.csv -priors low=1,low=2 -o new", exitUsage, "twice"},
		{"train parzen data.csv -label class -priors low=1 -o new", exitUsage, `"high"`},
		{"train parzen data.csv -drop class -priors equal -o new", exitUsage, "labels"},
		{"train parzen data.csv -weight a -weights two.txt -o new", exitUsage, "not both"},
		{"train parzen data.csv -weights two.txt -o two.txt", exitUsage, "would replace"},
		{"sample p -moves 3", exitUsage, "Moves"},
		{"sample p -class low", exitUsage, `"low"`},
		{"plot spectrum m data.csv -compare e -o p.png", exitUsage, "compared"},

		{"train parzen data.csv -drop class -weights two.txt -o new", exitFailure, "2 weights for 60 rows"},
		{"train parzen data.csv -drop class -weight a -o new", exitFailure, "row 0 has the weight 0"},
		{"train parzen data.csv -drop class -weight w -o new", exitFailure, `"w"`},
		{"density m data.csv", exitFailure, "a density or an energy"},
		{"density p nan.csv -o new.csv", exitFailure, "line 3"},
		{"classify p data.csv", exitFailure, "labels"},
		{"reconstruct p data.csv", exitFailure, "an auto-encoder or an energy"},
		{"encode e data.csv", exitFailure, "auto-encoder"},
		{"plot density p -compare m -o p.png", exitFailure, "a density or an energy"},
		{"plot loss p -o p.png", exitFailure, "an energy"},
	})
}
