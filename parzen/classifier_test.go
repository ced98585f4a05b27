package parzen

import (
	"math"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/mat"
)

func TestClassifierFollowsBayesRule(t *testing.T) {
	// Class 1 has no rows, and class 3 only one.
	x, queries := sheet(seeded(1), 31, 4, 0.2), sheet(seeded(2), 6, 4, 0.2)
	labels := append(slices.Repeat([]int{0, 2, 2}, 10), 3)
	for name, config := range everyKind(0.4) {
		byRows := must(FitClassifier(background, x, labels, ClassifierConfig{Config: config}))
		given := must(LoadClassifier(must(must(byRows.WithPriors([]float64{3, 0, 0, 1})).MarshalBinary())))
		for c, priors := range map[*Classifier][]float64{byRows: {10. / 31, 0, 20. / 31, 1. / 31}, given: {0.75, 0, 0, 0.25}} {
			classes, probabilities, values := make([]int, 6), mat.New(6, 4), make([]float64, 6)
			must(0, c.ClassifyBatch(background, classes, probabilities, queries))
			for i, value := range must(values, c.LogDensityBatch(background, values, queries)) {
				joint, alone := make([]float64, 4), make([]float32, 4)
				for _, class := range []int{0, 2, 3} {
					joint[class] = priors[class] * math.Exp(referenceOf(byRows.Density(class)).logDensity(queries.Row(i)))
				}
				wantNear(t, name+"'s log-density", value, math.Log(sum(joint)), 1e-3)
				for class, p := range probabilities.Row(i) {
					wantNear(t, name+"'s probability", float64(p), joint[class]/sum(joint), 1e-3)
				}
				class := must(c.Classify(alone, queries.Row(i)))
				if class != slices.Index(joint, slices.Max(joint)) || class != classes[i] || !slices.Equal(alone, probabilities.Row(i)) || must(c.LogDensity(queries.Row(i))) != value {
					t.Errorf("%s: query %d is class %d alone and %d in a batch, with joints %v", name, i, class, classes[i], joint)
				}
			}
		}
	}
}

func TestClassifierChoosesWithRareClasses(t *testing.T) {
	x, labels := column(0, 1, 2, 10, 11, 12, 30), []int{0, 0, 0, 1, 1, 1, 3}
	for e := range Mixture + 1 {
		c := must(FitClassifier(background, x, labels, ClassifierConfig{Config: quickChoice(e)}))
		if wrong := countErrors(c, column(0.5, 11.5, 30), []int{0, 1, 3}); wrong > 0 {
			t.Errorf("%v makes %d errors with %+v", e, wrong, c.Config())
		}
	}
}

func TestClassifierSamplesByPrior(t *testing.T) {
	c := must(FitClassifier(background, column(0, 100), []int{0, 2}, ClassifierConfig{Config{Sigma: 1}, []float64{1, 0, 3}}))
	drawn, classes, share := mat.New(2000, 1), make([]int, 2000), 0.0
	for i, class := range must(classes, c.Sample(background, drawn, classes, 1)) {
		wantNear(t, "a sample", float64(drawn.Data[i]), 50*float64(class), 6)
		share += float64(class) / 2 / 2000
	}
	wantNear(t, "the last class's share", share, 0.75, 0.04)
}

func TestClassifierRefusesBadInput(t *testing.T) {
	for _, c := range []struct {
		labels  []int
		priors  []float64
		kind    error
		mention string
	}{
		{[]int{0}, nil, ErrShape, "1 labels"},
		{[]int{0, -1}, nil, ErrValue, "row 1"},
		{[]int{0, MaxClasses}, nil, ErrValue, "row 1"},
		{[]int{0, 1}, []float64{1}, ErrConfig, "1 priors"},
		{[]int{0, 1}, []float64{2, -1}, ErrConfig, "class 1"},
		{[]int{0, 1}, []float64{0, 0}, ErrConfig, "0 in all"},
		{[]int{0, 2}, []float64{1, 1, 1}, ErrConfig, "no rows"},
	} {
		_, err := FitClassifier(background, column(0, 1), c.labels, ClassifierConfig{Config{Sigma: 1}, c.priors})
		wantError(t, err, c.kind, c.mention)
	}
}
