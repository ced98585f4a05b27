package main

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pangolin-ml/pangolin/io/dataset"
)

func wantOutput(t *testing.T, line, want string) {
	t.Helper()
	if got := strings.Join(strings.Fields(succeed(t, line)), " "); got != want {
		t.Errorf("%s\n got %s\nwant %s", line, got, want)
	}
}

func TestNeighbors(t *testing.T) {
	t.Chdir(t.TempDir())
	const header = "query,rank,row,distance"
	for _, c := range []struct{ rows, queries, train, search, want string }{
		{"20003 20001 20000 -20003 -20001 -20000", "20000", "", "q -k 3", "0,0,2,0 0,1,1,1 0,2,0,3"},
		{"1 2", "0 5", "", "q -k 5", "0,0,0,1 0,1,1,2 1,0,1,3 1,1,0,4"},
		{"1 2", "0", "-k 1", "q", "0,0,0,1"},
		{"7 7 7 9", "", "", "-k 1", "0,0,1,0 1,0,0,0 2,0,0,0 3,0,0,2"},
		{"7 8 7 9", "", "", "-radius 0", "0,0,2,0 2,0,0,0"},
		{"1 2 4", "0 9 3", "", "q -radius 2", "0,0,0,1 0,1,1,2 2,0,1,1 2,1,2,1 2,2,0,2"},
		{"1 2 4", "0 9 3", "", "q -radius 2 -k 1", "0,0,0,1 2,0,1,1"},
		{"5,0 0,3", "0,1", "-metric cosine", "q", "0,0,1,0 0,1,0,1"},
		{"1800000001 1800000002 1800000004", "1800000005", "", "q -k 2", "0,0,2,1 0,1,1,3"},
		{"0,0 1,0 2,0 3,0", "9,2", "-tangents pca -dim 1 -sides rows -slide-penalty 0 -shortlist all", "q -k 1", "0,0,0,2"},
	} {
		writeFile(t, "x", strings.ReplaceAll(c.rows, " ", "\n"))
		writeFile(t, "q", strings.ReplaceAll(c.queries, " ", "\n"))
		succeed(t, "train knn x -o m "+c.train)
		wantOutput(t, "neighbors m "+c.search, header+" "+c.want)

		succeed(t, "neighbors m -o out.npy "+c.search)
		array, err := dataset.Open("out.npy", dataset.Options{})
		must(t, err)
		if _, want := parseTable(t, header+"\n"+strings.ReplaceAll(c.want, " ", "\n")); !slices.Equal(array.X.Data, want) {
			t.Errorf("%s as NPY: %v", c.search, array.X.Data)
		}
	}
}

func TestQueriesAreNumberedAcrossBatches(t *testing.T) {
	t.Chdir(t.TempDir())
	n := batchRows(1) + 3
	var rows strings.Builder
	for i := range n {
		fmt.Fprintln(&rows, i)
	}
	writeFile(t, "x", rows.String())
	succeed(t, "train knn x -k 1 -o m")
	for line, last := range map[string]string{
		"neighbors m x": fmt.Sprintf("\n%d,0,%d,0\n", n-1, n-1),
		"neighbors m":   fmt.Sprintf("\n%d,0,%d,1\n", n-1, n-2),
	} {
		if out := succeed(t, line); !strings.HasSuffix(out, last) || strings.Count(out, "\n") != n+1 {
			t.Errorf("%s ends with %q", line, out[len(out)-40:])
		}
	}
}

func TestClassifyAndEval(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "x.csv", "v,kind\n0,a\n0.1,b\n0.2,b\n5,c\n")
	writeFile(t, "q.csv", "v\n0\n")
	writeFile(t, "y.txt", "b\n")
	succeed(t, "train knn x.csv -label kind -k 3 -vote distance -o m")
	wantOutput(t, "classify m q.csv", "label,probability a,1")
	wantOutput(t, "classify m x.csv", "label,probability a,1 b,1 b,1 c,1")

	succeed(t, "train knn x.csv -label kind -k 4 -o m")
	wantOutput(t, "classify m q.csv -probabilities", "label,probability,p_a,p_b,p_c b,0.5,0.25,0.5,0.25")
	class := func(label string, rows, errors, predicted int) string {
		return fmt.Sprintf(`{"label":%q,"rows":%d,"errors":%d,"predicted":%d}`, label, rows, errors, predicted)
	}
	wantOutput(t, "eval m x.csv", `{"rows":4,"errors":2,"error_rate":0.5,"classes":[`+class("a", 1, 1, 0)+","+class("b", 2, 0, 4)+","+class("c", 1, 1, 0)+"]}")
	wantOutput(t, "eval m q.csv -labels y.txt", `{"rows":1,"errors":0,"error_rate":0,"classes":[`+class("a", 0, 0, 0)+","+class("b", 1, 0, 1)+","+class("c", 0, 0, 0)+"]}")
}

func TestKNNMistakesChangeNothing(t *testing.T) {
	setUp(t)
	succeed(t, "train knn data.csv -label class -o voter")
	succeed(t, "train knn data.csv -drop class -o index")
	succeed(t, "train knn data.csv -label class -tangents m -dim 1 -o learned")
	writeFile(t, "bare.csv", "a,b,c\n1,2,3\n")
	writeFile(t, "two.txt", "low\nhigh\n")
	checkMistakes(t, []mistake{
		{"train knn data.csv -hidden 3 -o new", exitUsage, "-hidden does not apply to knn"},
		{"train -k 3 cae data.csv -o new", exitUsage, "-k does not apply to cae"},
		{"train knn data.csv -k 0 -o new", exitUsage, "-k"},
		{"train knn data.csv -drop class -vote distance -o new", exitUsage, "labels"},
		{"train knn data.csv -drop class -tangents image -o new", exitUsage, "-shape"},
		{"train knn data.csv -drop class -shortlist 9 -o new", exitUsage, "-tangents"},
		{"train knn data.csv -drop class -blur 1 -o new", exitUsage, "-tangents image"},
		{"train knn data.csv -tangents m -o m", exitUsage, "would replace"},
		{"train knn data.csv -tangents index -o new", exitUsage, "auto-encoder"},
		{"train knn data.csv -tangents images -o new", exitFailure, "image, pca or a model"},
		{"neighbors index -radius -1", exitUsage, "-radius"},
		{"neighbors learned -radius 1", exitUsage, "-k"},
		{"neighbors index -files", exitUsage, "folder"},
		{"neighbors index -o out.png", exitUsage, ".csv"},
		{"neighbors m data.csv", exitFailure, "needs a knn"},
		{"classify index data.csv", exitFailure, "labels"},
		{"classify voter data.csv -o out.npy", exitFailure, "no number"},
		{"eval voter bare.csv", exitFailure, "-labels"},
		{"eval voter bare.csv -labels two.txt", exitFailure, "2 labels"},
		{"encode voter data.csv", exitFailure, "auto-encoder"},
		{"sample voter", exitFailure, "cannot sample"},
		{"tangents voter data.csv", exitFailure, "-tangents"},
		{"plot loss voter -o p.png", exitFailure, "auto-encoder"},
		{"plot tangents m data.csv -compare index -o p.png", exitFailure, "-tangents"},
	})
}

func TestKNNSettingsAreListed(t *testing.T) {
	setUp(t)
	for _, settings := range []string{
		"-metric cosine -strategy scan -k 3 -vote gaussian -sigma 0.5",
		"-tangents pca -dim 2 -pca-neighbors 9 -sides query -slide-penalty 0.25 -shortlist all",
		"-tangents image -shape 1x3 -dim 2 -blur 0.5 -slope-blur 2 -edges repeat -shortlist 7",
	} {
		report := succeed(t, "train knn data.csv -label class -o new "+settings)
		for pair := range slices.Chunk(strings.Fields(settings), 2) {
			if !hasLine(report, pair[0][1:], pair[1]) || report != succeed(t, "info new") {
				t.Errorf("no %s in:\n%s", pair, report)
			}
		}
	}
}

// writeBar writes a PNG of a bar that lies across or down.
func writeBar(t *testing.T, name string, across bool, at int) {
	t.Helper()
	bar := image.NewGray(image.Rect(0, 0, 8, 8))
	for i := range 8 {
		if across {
			bar.Pix[8*at+i] = 0xff
		} else {
			bar.Pix[8*i+at] = 0xff
		}
	}
	var file bytes.Buffer
	must(t, png.Encode(&file, bar))
	writeFile(t, name, file.String())
}

func TestFolderOfImages(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, dir := range []string{"bars/across", "bars/down", "new"} {
		must(t, os.MkdirAll(dir, 0o777))
	}
	for _, at := range []int{2, 5} {
		writeBar(t, fmt.Sprintf("bars/across/%d.png", at), true, at)
		writeBar(t, fmt.Sprintf("bars/down/%d.png", at), false, at)
	}
	writeBar(t, "new/a.png", false, 3)
	writeBar(t, "new/b.png", true, 4)
	writeFile(t, "bars/readme.txt", "")

	if r := execute(t.Context(), nil, "train knn bars -tangents image -k 1 -o m"); r.status != exitOK || !strings.Contains(r.stderr, "skipped files") {
		t.Fatalf("%+v", r)
	}
	wantOutput(t, "classify m new -files", "label,probability,file down,1,a.png across,1,b.png")
	wantOutput(t, "classify m new/b.png", "label,probability across,1")
	if out := succeed(t, "neighbors m new/a.png -files"); !strings.HasSuffix(out, ",new/a.png,down/2.png\n") {
		t.Error(out)
	}
	if out := succeed(t, "eval m bars"); !strings.HasPrefix(out, `{"rows":4,"errors":0,`) {
		t.Error(out)
	}
}

func TestTangentsSideBySide(t *testing.T) {
	setUp(t)
	succeed(t, "plot tangents m data.csv -dim 1 -compare pca -o both.svg")
	if svg := readFile(t, "both.svg"); !strings.Contains(svg, "local PCA") || !strings.Contains(svg, "m (cae)") {
		t.Error("the picture does not name both sources")
	}
}

func TestLabelsStayText(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "x.csv", "v,y\n0,=1+1\n5,\"\x1b[2J\u009b\"\n")
	succeed(t, "train knn x.csv -label y -k 1 -o m")
	if out := succeed(t, "classify m x.csv"); !strings.Contains(out, "\n'=1+1,") {
		t.Error(out)
	}
	var screen bytes.Buffer
	terminal := &console{stdout: &screen, stderr: &screen, now: time.Now, stdoutIsTerminal: true}
	for _, line := range []string{"info m", "classify m x.csv -probabilities", "eval m x.csv"} {
		if run(t.Context(), terminal, strings.Fields(line)) != exitOK || strings.ContainsAny(screen.String(), "\x1b\u009b") {
			t.Errorf("%q shows %q", line, screen.String())
		}
	}
}

func TestOddLabelsEarnANote(t *testing.T) {
	setUp(t)
	writeFile(t, "typo.csv", "a,b,c,class\n1,2,3,low\n4,5,6,Low.\n")
	for _, c := range []struct{ line, says string }{
		{"train knn typo.csv -label class -o new", `"Low." and "low" are different classes`},
		{"train knn data.csv -label a -drop class -o new", "60 classes in 60 rows"},
		{"train knn data.csv -label class -o new", "by leave-one-out"},
		{"eval new typo.csv", `such as "Low.", count as errors in 1 row`},
	} {
		if r := execute(t.Context(), nil, c.line); r.status != exitOK || !strings.Contains(r.stderr, c.says) {
			t.Errorf("%s: %+v", c.line, r)
		}
	}
}
