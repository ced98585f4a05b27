package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mtc"
)

// writeStripes writes few.csv, which has ids and labels, and many.csv, which has neither and its columns swapped.
func writeStripes(t *testing.T) {
	t.Chdir(t.TempDir())
	few, many := "id,x,y,side\n", "Y;X\n"
	for i := range 40 {
		if many += fmt.Sprintf("%d;%d\n", i, i%2*50); i < 6 {
			few += fmt.Sprintf("r%d,%d,%d,%s\n", i, i%2*50, 7*i, []string{"left", "right"}[i%2])
		}
	}
	writeFile(t, "few.csv", few)
	writeFile(t, "many.csv", many)
}

const trainStripes = "train mtc few.csv -label side -drop id -hidden 8 -pretraining 1 -epochs 40 -rate 0.05 -o m"

func TestTrainMTC(t *testing.T) {
	writeStripes(t)
	described := strings.Join(strings.Fields(succeed(t, trainStripes+" -unlabeled many.csv")), " ")
	for _, want := range []string{"kind mtc", "46 rows", "classes left, right", "adversarial-step", "dim "} {
		if !strings.Contains(described, want) {
			t.Errorf("the description lacks %q: %s", want, described)
		}
	}
	for i, line := range strings.Fields(succeed(t, "classify m many.csv"))[1:] {
		if !strings.HasPrefix(line, []string{"left,", "right,"}[i%2]) {
			t.Errorf("row %d gives %s", i, line)
		}
	}
	if codes := succeed(t, "encode m few.csv"); !strings.HasPrefix(codes, "h0,h1,h2,h3,h4,h5,h6,h7\n") {
		t.Errorf("the codes are %s", codes)
	}
	succeed(t, "plot loss m -o loss.svg")
	succeed(t, "plot embedding m few.csv -o codes.svg")
	succeed(t, "train cae many.csv -hidden 5 -epochs 1 -o cae")
	succeed(t, "train mtc few.csv -label side -encoder cae -tangents cae -dim 1 -tangent-penalty 1 -epochs 1 -o m")
	if r := execute(t.Context(), nil, "train mtc many.csv -o m"); r.status != exitUsage || !strings.Contains(r.stderr, "-label") {
		t.Errorf("without labels: %+v", r)
	}
}

func TestTrainMTCResumesAndClearsAway(t *testing.T) {
	writeStripes(t)
	succeed(t, trainStripes)
	want := readFile(t, "m")
	data, err := dataset.Open("few.csv", dataset.Options{Label: "side", Drop: []string{"id"}})
	must(t, err)
	_, err = pangolin.Train(t.Context(), data, pangolin.Config{Method: pangolin.MTC{Config: mtc.Config{
		Hidden: []int{8}, Pretraining: 1, Epochs: 40, Rate: 0.05, Checkpoint: "m.checkpoint", CheckpointEvery: 1,
	}}})
	must(t, err)
	if r := execute(t.Context(), nil, trainStripes+" -seed 1"); r.status == exitOK || !strings.Contains(r.stderr, "m.checkpoint") {
		t.Errorf("with another seed: %+v", r)
	}
	must(t, os.Remove("m"))
	if r := execute(t.Context(), nil, trainStripes); !strings.Contains(r.stderr, "resuming") || readFile(t, "m") != want {
		t.Errorf("resuming gives another model: %+v", r)
	}
	if left, _ := filepath.Glob("m.*"); left != nil {
		t.Errorf("%v is left", left)
	}
}

func TestPrecisionIsUsedOrExplained(t *testing.T) {
	writeStripes(t)
	available := ae.BFloat16.Available() == ae.BFloat16
	for _, kind := range []string{"dae -epochs 1", "energy -method denoising -epochs 1", "nlparzen -epochs 1", "mtc -epochs 1 -pretraining 0", "knn"} {
		r := execute(t.Context(), nil, "train "+kind+" few.csv -label side -drop id -precision bf16 -o m")
		used := available && kind != "knn"
		if r.status != exitOK || strings.Contains(r.stdout, "bf16") != used || strings.Contains(r.stderr, "in f32") == used {
			t.Errorf("%s: %+v", kind, r)
		}
	}
}

func TestACheckpointNeverCostsTheModel(t *testing.T) {
	writeStripes(t)
	succeed(t, trainStripes+" -checkpoint ./m")
	succeed(t, "classify m many.csv")
	if r := execute(t.Context(), nil, trainStripes+" -checkpoint nowhere/c"); r.status == exitOK || !strings.Contains(r.stderr, "-checkpoint") {
		t.Errorf("a checkpoint that cannot be written would end a long run: %+v", r)
	}
	var s mtcSettings
	if err := s.placeCheckpoint(os.DevNull); err != nil || s.Checkpoint != "" {
		t.Errorf("a device has the checkpoint %q (%v)", s.Checkpoint, err)
	}
}

func TestAResumedRunCountsOnlyItsOwnRows(t *testing.T) {
	writeStripes(t)
	data, err := dataset.Open("many.csv", dataset.Options{})
	must(t, err)
	var (
		stderr strings.Builder
		now    time.Time
	)
	c := &console{stderr: &stderr, now: func() time.Time { return now }}
	_, err = trainNetwork(t.Context(), c, data, pangolin.Config{}, false, func(report func(ae.Progress)) pangolin.Method {
		report(ae.Progress{Stage: 1, Epoch: 10, Epochs: 10, Rows: 400, TotalRows: 400})
		now = now.Add(time.Second)
		return pangolin.AutoEncoder{Hidden: []int{2}, Epochs: 1}
	})
	if err != nil || !strings.Contains(stderr.String(), " 40 rows/s") {
		t.Errorf("the last of ten epochs gives %q (%v)", &stderr, err)
	}
}
