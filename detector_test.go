package pangolin

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/anomaly"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/parzen"
)

func judge(t *testing.T, m *Model, data *dataset.Data) []anomaly.Result {
	t.Helper()
	results := make([]anomaly.Result, data.X.Rows)
	for i := range results {
		results[i].Blamed = make([]anomaly.Blame, 1)
	}
	must(t, m.ScoreBatch(t.Context(), results, data))
	return results
}

func part(data *dataset.Data, lo, hi int) *dataset.Data {
	p := &dataset.Data{X: data.X.Slice(lo, hi).Clone(), Columns: data.Columns}
	if data.Labels != nil {
		p.Labels = data.Labels[lo:hi]
	}
	return p
}

func TestADetectorRestsOnAnyModel(t *testing.T) {
	if testing.Short() {
		t.Skip("trains networks")
	}
	all := surface(2400, mixedUnits)
	normal, unseen, faulty := part(all, 0, 800), part(all, 800, 1800), part(all, 1800, 1900)
	for i := range faulty.X.Rows {
		faulty.X.Row(i)[2] += 0.015
	}
	bottleneck := AutoEncoder{Hidden: []int{16, 2}, Activation: ae.Tanh, Code: ae.Linear, Epochs: 60}
	for name, method := range map[string]Detector{
		"patch":   {},
		"knn":     {Plain: true},
		"ae":      {On: bottleneck},
		"parzen":  {On: Density{}},
		"gmm":     {On: Density{Config: parzen.Config{Estimator: parzen.Mixture, Components: 6}}},
		"energy":  {On: Energy{Hidden: []int{24, 24}, Sigma: 0.3, Epochs: 30}},
		"trained": {Base: train(t, part(all, 1900, 2400), Config{Method: bottleneck, Scaling: ScaleUnit})},
	} {
		method.FalseAlarmRate = 0.05
		m := train(t, normal, Config{Method: method})
		found := 0
		for _, r := range judge(t, m, faulty) {
			if r.Anomaly && r.Blamed[0].Name == "c" {
				found++
			}
		}
		if alarms := *evaluate(t, m, unseen).FlagRate; found < 80 || alarms < 0.02 || alarms > 0.09 {
			t.Errorf("%s: %d of 100 faults are found, with %v false alarms", name, found, alarms)
		}

		// Package anomaly reads the same file, unless it holds another model.
		file, err := m.MarshalBinary()
		must(t, err)
		light, err := anomaly.Load(file)
		if m.Base() != nil {
			wantError(t, err, ErrKind, "pangolin.Load")
			continue
		}
		must(t, err)
		got := anomaly.Result{Blamed: make([]anomaly.Blame, 1)}
		if must(t, light.Score(&got, faulty.X.Row(0))); !reflect.DeepEqual(got, judge(t, m, faulty)[0]) {
			t.Errorf("%s: package anomaly gives %+v", name, got)
		}
	}
}

func TestATrainedBaseGivesItsOwnScores(t *testing.T) {
	data := surface(60, mixedUnits)
	base := train(t, part(data, 0, 30), Config{Method: Energy{Hidden: []int{4}, Sigma: 0.3, Dim: 2, Epochs: 1}})
	want := make([]float64, 30)
	must(t, base.EnergyBatch(t.Context(), want, part(data, 30, 60)))
	slices.Sort(want)
	got := train(t, part(data, 30, 60), Config{Method: Detector{Base: base}}).Detector().NormalScores()
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-4*(1+math.Abs(b)) }) {
		t.Errorf("the scores are %v, and the energies %v", got, want)
	}
}

func TestADetectorFindsColumnsByName(t *testing.T) {
	m := train(t, read(t, "a,b\n1,10\n2,20\n3,30\n4,40\n"), Config{Method: Detector{}})
	want := judge(t, m, read(t, "a,b\n2,90\n3,30\n"))
	if got := judge(t, m, read(t, "B,x,a\n90,0,2\n30,0,3\n")); !reflect.DeepEqual(got, want) {
		t.Errorf("in another order the columns give %+v, not %+v", got, want)
	}
	wantError(t, m.ScoreBatch(t.Context(), want[:1], read(t, "b\n5\n")), ErrColumn, `"a"`)
}

func TestADetectorTellsTimesApart(t *testing.T) {
	text := "sent,received\n"
	for i := range 40 {
		text += fmt.Sprintf("%d,%d\n", 1_800_000_000+i, 1_800_000_001+i)
	}
	for _, scaling := range []Scaling{ScaleStandard, ScaleNone} {
		m := train(t, read(t, text), Config{Method: Detector{}, Scaling: scaling})
		r := judge(t, m, read(t, "sent,received\n1800000020,1800000021\n1800000020,1800000029\n"))
		if b := r[1].Blamed[0]; r[0].Anomaly || !r[1].Anomaly || math.Abs(math.Abs(b.Value-b.Expected)-8) > 0.5 {
			t.Errorf("scaling %v gives %+v", scaling, r)
		}
	}
}

func TestDetection(t *testing.T) {
	// The score is the distance to the nearest of 0 and 1.5, so these are 1, 2, 2 and 3.
	m := train(t, read(t, "x\n0\n1.5\n"), Config{Method: Detector{K: 1}, Scaling: ScaleNone})
	data := &dataset.Data{X: mat.Of(4, 1, []float32{-1, -2, 3.5, -3}), Labels: []string{"0", "no", "1.0", "True"}}
	for _, e := range []Evaluation{evaluate(t, m, data), evaluate(t, m, part(data, 2, 4), part(data, 1, 2), part(data, 0, 1))} {
		got := []float64{*e.AUROC, e.Threshold, float64(e.Flagged), *e.FlagRate, *e.FalseAlarmRate, *e.Recall, *e.Precision}
		if want := []float64{0.875, 1.5, 3, 0.75, 0.5, 1, 2.0 / 3}; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	if e := evaluate(t, m, part(data, 0, 2)); e.AUROC != nil || e.Recall != nil || *e.FalseAlarmRate != 0.5 {
		t.Errorf("normal rows alone give %+v", *e.Detection)
	}

	data.Labels = []string{"1", "1", "-1", "2"}
	wantError(t, m.Evaluate(t.Context(), new(Evaluation), data), ErrLabel, `"-1"`)
	e := Evaluation{NormalLabel: "1"}
	if must(t, m.Evaluate(t.Context(), &e, data)); *e.AUROC != 0.875 {
		t.Errorf("with a NormalLabel the AUROC is %v", *e.AUROC)
	}
}

func TestEvaluationCarriesAWindowAcrossBatches(t *testing.T) {
	data := surface(80, mixedUnits)
	m := train(t, part(data, 0, 50), Config{Method: Detector{Window: 3, FalseAlarmRate: 0.5}})
	whole, cut := evaluate(t, m, part(data, 50, 80)), evaluate(t, m, part(data, 50, 51), part(data, 51, 60), part(data, 60, 80))
	if whole.Unscored != 2 || cut.Unscored != 2 || whole.Flagged == 0 || cut.Flagged != whole.Flagged {
		t.Errorf("one batch gives %+v, and three %+v", *whole.Detection, *cut.Detection)
	}
}

func TestDetectorMistakes(t *testing.T) {
	data := surface(30, mixedUnits)
	encoder := train(t, data, quick)
	for _, method := range []Detector{
		{On: KNN{}}, {On: Detector{}}, {On: Density{}, Plain: true},
		{Base: encoder, Window: 2}, {Base: encoder, On: Density{}}, {Base: train(t, data, Config{Method: KNN{}})},
	} {
		_, err := Train(t.Context(), data, Config{Method: method})
		wantError(t, err, ErrConfig)
	}
	_, err := Train(t.Context(), read(t, "d,c,b,a\n1,2,3,4\n2,3,4,5\n"), Config{Method: Detector{Base: encoder}})
	wantError(t, err, ErrColumn, "same order")
	wantError(t, encoder.Score(new(anomaly.Result), data.X.Row(0)), ErrKind, "needs a detector")

	file, err := encoder.MarshalBinary()
	must(t, err)
	_, err = anomaly.Load(file)
	wantError(t, err, ErrKind, "not a detector")
}

func TestAGlitchHasNoSayInTheMeansThatFillGaps(t *testing.T) {
	data := surface(100, mixedUnits)
	data.X.Set(7, 1, 1e9)
	if mean := train(t, data, Config{Method: Detector{}}).ReadOptions(dataset.Options{}).Means[1]; math.Abs(mean) > 0.3 {
		t.Errorf("values from -1 to 1 have the mean %v", mean)
	}
}
