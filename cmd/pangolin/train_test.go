package main

import (
	"flag"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/asm"
)

func hasLine(report, name, value string) bool {
	return regexp.MustCompile("(?m)^" + name + " +" + regexp.QuoteMeta(value) + "$").MatchString(report)
}

func TestTrainMatchesTheLibrary(t *testing.T) {
	_, data := setUp(t)
	for line, method := range map[string]pangolin.AutoEncoder{
		"ae -hidden 2 -optimizer sgd -momentum 0":       {Hidden: []int{2}, Optimizer: ae.SGD, Momentum: ae.Off},
		"dae -noise masking -noise-level 0.2 -batch 7":  {Kind: ae.Denoising, Noise: ae.Masking, NoiseLevel: 0.2, Batch: 7},
		"cae -hidden 5,3 -stacking greedy-then-joint":   {Kind: ae.Contractive, Hidden: []int{5, 3}, Stacking: ae.GreedyThenJoint},
		"caeh -contraction 0 -smoothness 2 -seed 9":     {Kind: ae.HigherOrder, Contraction: ae.Off, Smoothness: 2, Seed: 9},
		"mae -hidden 6,4 -dim 1 -rank 0.5 -isometry .1": {Kind: ae.Manifold, Hidden: []int{6, 4}, Dim: 1, Rank: 0.5, Isometry: 0.1},
	} {
		r := execute(t.Context(), strings.NewReader(readFile(t, "data.csv")), "train "+line+" - -label class -scale unit -epochs 4 -o new")
		if r.status != exitOK || !strings.Contains(r.stderr, "rows/s") {
			t.Fatalf("%s: %+v", line, r)
		}
		method.Epochs = 4
		m, err := pangolin.Train(t.Context(), data, pangolin.Config{Method: method, Scaling: pangolin.ScaleUnit})
		must(t, err)
		want, err := m.MarshalBinary()
		must(t, err)
		if readFile(t, "new") != string(want) {
			t.Errorf("%s gives another model than %+v", line, method)
		}
		if r.stdout != succeed(t, "info new") || !hasLine(r.stdout, "kind", strings.Fields(line)[0]) {
			t.Errorf("%s prints:\n%s", line, r.stdout)
		}
	}
}

func TestEverySettingHasAFlag(t *testing.T) {
	var c encoderSettings
	flags, bound := newFlagSet(), map[uintptr]bool{}
	c.define(flags)
	flags.VisitAll(func(f *flag.Flag) {
		target := reflect.ValueOf(f.Value)
		if target.Kind() != reflect.Pointer { // flag.TextVar wraps its pointer
			target = reflect.ValueOf(f.Value.(flag.Getter).Get())
		}
		bound[target.Pointer()] = true
	})
	elsewhere := map[string]bool{"Kind": true, "Seed": true, "Precision": true, "Workers": true, "Progress": true}
	fields := reflect.ValueOf(&c).Elem()
	for i := range fields.NumField() {
		if field := fields.Type().Field(i); field.IsExported() && !elsewhere[field.Name] && !bound[fields.Field(i).Addr().Pointer()] {
			t.Errorf("ae.Config.%s has no flag", field.Name)
		}
	}
}

func TestInfo(t *testing.T) {
	setUp(t)
	report := succeed(t, "info m")
	for name, value := range map[string]string{
		"trained on": "60 rows of 3 columns", "columns": "a, b, c", "label": "class",
		"scale": "standard", "hidden": "4", "epochs": "5", "output": "linear",
	} {
		if !hasLine(report, name, value) {
			t.Errorf("no %s of %s in:\n%s", name, value, report)
		}
	}
	if report := succeed(t, "info"); !hasLine(report, "kernels", asm.Active().String()) {
		t.Errorf("no kernels in:\n%s", report)
	}
}
