package main

import (
	"bufio"
	stdcsv "encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/pangolin-ml/pangolin/io/dataset"
)

// setUpPump moves to a new folder that holds normal.csv, its detector m, and new.csv,
// in whose row 2 the flow should be 10.
func setUpPump(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	text := "id,speed,=flow,heat,fault\n"
	for i := range 120 {
		s := 2.01 + float64(i*37%120)/20
		text += fmt.Sprintf("r%d,%.3f,%.3f,%.3f,0\n", i, s, 2*s, s*s)
	}
	writeFile(t, "normal.csv", text)
	writeFile(t, "new.csv", "id,speed,=flow,heat,fault\na,4,8,16,0\n@b,6,12,36,0\nc,5,15,25,1\nd,3,6,9,0\n")
	succeed(t, "train detector normal.csv -drop id -label fault -o m")
}

// cells reads output with the standard library, as a list of cells for each column.
func cells(t *testing.T, text string) map[string][]string {
	t.Helper()
	records, err := stdcsv.NewReader(strings.NewReader(text)).ReadAll()
	must(t, err)
	columns := map[string][]string{}
	for _, record := range records[1:] {
		for j, name := range records[0] {
			columns[name] = append(columns[name], record[j])
		}
	}
	return columns
}

func TestScore(t *testing.T) {
	setUpPump(t)
	text := succeed(t, "score m new.csv -carry id")
	if want := "score,anomaly,percentile,id,blame1,value1,expected1,share1,blame2,value2,expected2,share2\n"; !strings.HasPrefix(text, want) {
		t.Fatalf("got\n%s", text)
	}
	c := cells(t, text)
	expected, err := strconv.ParseFloat(c["expected1"][2], 64)
	must(t, err)
	got := strings.Join(slices.Concat(c["anomaly"], c["id"], c["percentile"][2:3], c["blame1"][2:3], c["value1"][2:3]), " ")
	if want := "0 0 1 0 a '@b c d 100 '=flow 15"; got != want || math.Abs(expected-10) > 0.05 {
		t.Errorf("got %s and an expected %v, want %s", got, expected, want)
	}

	writeFile(t, "other.csv", "\ufeffHeat;Speed;=flow\r\n16;4;8\r\n36;6;12\r\n25;5;15\r\n9;3;6\r\n")
	if other := cells(t, succeed(t, "score m other.csv -blame 0")); !slices.Equal(other["score"], c["score"]) || len(other) != 3 {
		t.Errorf("columns in another order give %v", other)
	}
	writeFile(t, "near.csv", "speed,=flow,heat\n5,10.2,25\n")
	if strict, loose := cells(t, succeed(t, "score m near.csv")), cells(t, succeed(t, "score m near.csv -false-alarms 90%")); loose["score"][0] != strict["score"][0] || strict["anomaly"][0]+loose["anomaly"][0] != "01" {
		t.Errorf("two rates give %v and %v", strict, loose)
	}
	succeed(t, "score m new.csv -blame 1 -o s.npy")
	array, err := dataset.Open("s.npy", dataset.Options{})
	if must(t, err); array.X.Cols != 7 || array.At(2, 1) != 1 || array.At(2, 3) != 1 {
		t.Errorf("the array is %v", array.X)
	}
}

func TestEvalAndPlotOfADetector(t *testing.T) {
	setUpPump(t)
	writeFile(t, "bare.csv", "speed,=flow,heat\n5,15,25\n")
	for line, want := range map[string]map[string]float64{
		"eval m new.csv":                     {"rows": 4, "flagged": 1, "auroc": 1, "recall": 1, "precision": 1},
		"eval m new.csv -label id -normal c": {"auroc": 0, "false_alarm_rate": 1},
		"eval m bare.csv":                    {"flag_rate": 1},
	} {
		var got map[string]float64
		must(t, json.Unmarshal([]byte(succeed(t, line)), &got))
		for key, v := range want {
			if g, ok := got[key]; !ok || g != v {
				t.Errorf("%s gives %v, without %s of %v", line, got, key, v)
			}
		}
	}
	succeed(t, "plot scores m new.csv -o s.svg")
	if svg := readFile(t, "s.svg"); !strings.Contains(svg, "1 of 4 rows score above") || !strings.Contains(svg, ">anomaly<") {
		t.Errorf("the picture is %s", svg)
	}
}

func TestTrainDetectorOnOtherModels(t *testing.T) {
	setUpPump(t)
	writeFile(t, "three.csv", "x\n0\n1\n10\n")
	succeed(t, "train parzen normal.csv -drop id,fault -sigma 0.1 -o parzen.model")
	for flags, want := range map[string][]string{
		"three.csv -on knn -k 1 -scale none":                        {"on knn", "threshold 9, from 3 scores"},
		"normal.csv -keep-all -drop id -false-alarms 5% -window 2":  {"keep-all true", "false-alarms 0.05", "window 2"},
		"normal.csv -drop id -k 3 -dim 1 -sigma 0.1 -on mparzen":    {"on mparzen", "k 3", "from 30 scores"},
		"normal.csv -drop id -on dae -hidden 3 -epochs 2 -window 4": {"on dae", "hidden 3"},
		"normal.csv -on parzen.model":                               {"on parzen", "sigma 0.1", "from 120 scores"},
	} {
		got := strings.Join(strings.Fields(succeed(t, "train detector -o d "+flags)), " ")
		for _, words := range want {
			if !strings.Contains(got, words) {
				t.Errorf("%s prints %q, without %q", flags, got, words)
			}
		}
	}
}

func TestDetectorMistakes(t *testing.T) {
	setUpPump(t)
	succeed(t, "train knn normal.csv -drop id -o knn")
	writeFile(t, "short.csv", "=flow,heat\n1,2\n")
	writeFile(t, "gap.csv", "\ufeffa,b\r\n1,2\r\n3,\r\n")
	for _, c := range []struct {
		line   string
		status int
		words  string
	}{
		{"train detector gap.csv -o d", exitFailure, "line 3 \"b\" -fill"},
		{"train detector normal.csv -o d", exitFailure, "id -drop"},
		{"train detector normal.csv -o d -on forest", exitUsage, "patch forest"},
		{"train detector normal.csv -o d -hidden 3", exitUsage, "-hidden"},
		{"train detector normal.csv -o d -on gmm -weight heat", exitUsage, "-weight"},
		{"train detector normal.csv -o d -false-alarms 1", exitUsage, "1%"},
		{"train detector normal.csv -o d -drop id -window 50", exitFailure, "120 149"},
		{"train detector normal.csv -o knn -on knn.safetensors", exitUsage, "none of them"},
		{"score m short.csv", exitFailure, "speed"},
		{"score m new.csv -carry when", exitFailure, "when"},
		{"score knn new.csv", exitFailure, "needs a detector"},
		{"eval knn new.csv -false-alarms 1%", exitUsage, "needs a detector"},
		{"eval m new.csv -label id", exitFailure, "-normal"},
	} {
		r := execute(t.Context(), nil, c.line)
		if r.status != c.status || r.stdout != "" || slices.ContainsFunc(strings.Fields(c.words), func(w string) bool { return !strings.Contains(r.stderr, w) }) {
			t.Errorf("%s: %+v", c.line, r)
		}
	}
}

func TestScoreAnswersEachLineBeforeTheNext(t *testing.T) {
	setUpPump(t)
	succeed(t, "train detector normal.csv -drop id,fault -window 3 -o m")
	want := slices.Collect(strings.Lines(succeed(t, "score m new.csv -carry id")))
	if !strings.HasPrefix(want[2], "NaN,0,NaN,'@b,") || !strings.HasSuffix(want[0], ",lag2\n") {
		t.Fatalf("the file gives %q", want)
	}

	stdin, feed := io.Pipe()
	answers, stdout := io.Pipe()
	status := make(chan int)
	go func() {
		status <- run(t.Context(), &console{stdin: stdin, stdout: stdout, stderr: io.Discard, now: time.Now}, strings.Fields("score m - -carry id"))
	}()
	lines := bufio.NewReader(answers)
	for i, line := range slices.Collect(strings.Lines(readFile(t, "new.csv"))) {
		_, err := io.WriteString(feed, line)
		must(t, err)
		if i == 1 { // the header comes with the first row
			_, err = lines.ReadString('\n')
			must(t, err)
		}
		if i > 0 {
			if got, err := lines.ReadString('\n'); got != want[i] {
				t.Fatalf("got %q, error %v, want %q", got, err, want[i])
			}
		}
	}
	if feed.Close(); <-status != exitOK {
		t.Error("the command failed")
	}
}

func TestDetectorNotesRowsThatMislead(t *testing.T) {
	t.Chdir(t.TempDir())
	random := rand.New(rand.NewPCG(1, 2))
	var a, b float64
	for name, c := range map[string]struct {
		next       func(i int)
		flags, say string
	}{
		"independent": {next: func(int) { a, b = random.NormFloat64(), random.NormFloat64() }},
		"time":        {next: func(i int) { a, b = random.NormFloat64(), 1.8e9+float64(i) }, say: `it ignores "b"`},
		"sweep":       {next: func(i int) { a, b = random.NormFloat64()+float64(i)/10, float64(i) }, say: `in order of "b"`},
		"labels":      {next: func(i int) { a, b = random.NormFloat64(), float64(i/199) }, flags: " -label b", say: "labels play no part"},
	} {
		text := "a,b\n"
		for i := range 200 {
			c.next(i)
			text += fmt.Sprintf("%f,%f\n", a, b)
		}
		r := execute(t.Context(), strings.NewReader(text), "train detector - -keep-all -o m"+c.flags)
		if r.status != 0 || !strings.Contains(r.stderr, c.say) || strings.Contains(r.stderr, "pangolin:") != (c.say != "") {
			t.Errorf("%s: want a note with %q, and got %+v", name, c.say, r)
		}
	}
}

func TestNormalLabel(t *testing.T) {
	setUpPump(t)
	if got, want := succeed(t, "eval m new.csv -normal 0.0"), succeed(t, "eval m new.csv"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if r := execute(t.Context(), nil, "eval m new.csv -normal ok"); !strings.Contains(r.stderr, `no row has the label "ok"`) {
		t.Errorf("got %+v", r)
	}
}

func TestADetectorRemembersToIgnoreATime(t *testing.T) {
	t.Chdir(t.TempDir())
	text := "stamp,a,b\n"
	for i := range 120 {
		s := float64(i*37%120) / 20
		text += fmt.Sprintf("%d,%.3f,%.3f\n", 1_800_000_000+i, s, 2*s)
	}
	writeFile(t, "normal.csv", text)
	writeFile(t, "later.csv", "stamp,a,b\n1800090000,3,6\n1800090001,3,9\n")
	for flags, want := range map[string]string{"": "01", "-scale unit": "01", "-on parzen": "01", "-keep-clocks": "11"} {
		succeed(t, "train detector normal.csv -o m "+flags)
		c := cells(t, succeed(t, "score m later.csv -carry stamp"))
		if got := strings.Join(c["anomaly"], ""); got != want || c["stamp"][1] != "1800090001" || (c["blame1"][1] == "stamp") != (want == "11") {
			t.Errorf("%q gives %v", flags, c)
		}
		if info := succeed(t, "info m"); strings.Contains(info, `"stamp"`) != (want == "01") {
			t.Errorf("%q is described as\n%s", flags, info)
		}
	}
}
