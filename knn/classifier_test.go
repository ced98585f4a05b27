package knn

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/pangolin-ml/pangolin/internal/sharedtest"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
)

func TestVotes(t *testing.T) {
	// From the query, class 1 is at 1, and class 0 at 2 and 4.
	g := func(d float64) float64 { return math.Exp(-d * d / 8) }
	for rule, want := range map[Rule]float64{
		{K: 3}:                               1.0 / 3,
		{K: 99}:                              1.0 / 3,
		{K: 3, Vote: Distance}:               1 / (1 + 0.5 + 0.25),
		{K: 3, Vote: Gaussian, Sigma: 2}:     g(1) / (g(1) + g(2) + g(4)),
		{K: 3, Vote: Gaussian, Sigma: 1e-99}: 1, // although every plain weight would vanish
	} {
		c := must(FitClassifier(t.Context(), column(2, -1, 4), []int{0, 1, 0}, ClassifierConfig{Rule: rule}))
		p := make([]float32, 2)
		class := must(c.Classify(p, []float32{0}))
		if math.Abs(float64(p[1])-want) > 1e-7 || math.Abs(float64(p[0]+p[1])-1) > 1e-7 || class != int(math.Round(want)) {
			t.Errorf("%+v gives class %d with %v, want %v for class 1", rule, class, p, want)
		}
	}
}

// noisyClasses labels rows by the sign of a column, and a fifth of them at random among three classes.
func noisyClasses(rows int) (mat.Matrix, []int) {
	x, labels, rng := gaussian(1, rows, 2), make([]int, rows), rand.New(rand.NewPCG(1, 1))
	for i := range labels {
		if rng.IntN(5) == 0 {
			labels[i] = rng.IntN(3)
		} else if x.Row(i)[0] > 0 {
			labels[i] = 1
		}
	}
	return x, labels
}

func TestLeaveOneOutFindsTheBestK(t *testing.T) {
	rows, labels := noisyClasses(80)
	for _, vote := range []Vote{Uniform, Distance, Gaussian} {
		chosen := must(FitClassifier(t.Context(), rows, labels, ClassifierConfig{Rule: Rule{Vote: vote}})).Rule()
		wrong, all := make([]int, MaxChosenK), byID(rows)
		for i := range rows.Rows {
			others, rule := ranking(all, rows.Row(i))[1:], chosen
			for rule.K = 1; rule.K <= MaxChosenK; rule.K++ {
				if rule.Tally(nil, make([]float64, 3), others, labels) != labels[i] {
					wrong[rule.K-1]++
				}
			}
		}
		if best := 1 + slices.Index(wrong, slices.Min(wrong)); chosen.K != best || best == 1 || !chosen.Complete() {
			t.Errorf("chose %+v, and the errors for each K are %v", chosen, wrong)
		}
	}
}

func TestLeaveOneOutWithNothingToGoOn(t *testing.T) {
	for _, rows := range []mat.Matrix{column(5), column(5, 5, 5)} {
		c := must(FitClassifier(t.Context(), rows, slices.Repeat([]int{2}, rows.Rows), ClassifierConfig{Rule: Rule{Vote: Gaussian}}))
		if class := must(c.Classify(nil, []float32{0})); class != 2 || !c.Rule().Complete() {
			t.Errorf("%d rows give class %d, by %+v", rows.Rows, class, c.Rule())
		}
	}
}

func TestClassifyBatchMatchesClassify(t *testing.T) {
	rows, labels := noisyClasses(100)
	c, queries := must(FitClassifier(t.Context(), rows, labels, ClassifierConfig{Rule: Rule{K: 5, Vote: Distance}})), gaussian(2, 400, 2)
	classes, probabilities, alone := make([]int, queries.Rows), mat.New(queries.Rows, 3), make([]float32, 3)
	if err := c.WithWorkers(3).ClassifyBatch(t.Context(), classes, probabilities, queries); err != nil {
		t.Fatal(err)
	}
	for i, got := range classes {
		if want := must(c.Classify(alone, queries.Row(i))); got != want || !slices.Equal(probabilities.Row(i), alone) {
			t.Fatalf("query %d gives %d with %v, and alone %d with %v", i, got, probabilities.Row(i), want, alone)
		}
	}
}

func TestPublishedErrorsOnMNIST(t *testing.T) {
	open := func(set string) *dataset.Data {
		d := must(dataset.Open(sharedtest.Path(t, "mnist/"+set+"-images-idx3-ubyte.gz"), dataset.Options{}))
		d.Labels = must(dataset.OpenLabels(sharedtest.Path(t, "mnist/"+set+"-labels-idx1-ubyte.gz")))
		return d
	}
	if testing.Short() {
		t.Skip("searches all of MNIST")
	}
	expectErrors(t, open("train"), open("t10k"), 309)
}

func TestPublishedErrorsOnPenDigits(t *testing.T) {
	open := func(name string) *dataset.Data {
		return must(dataset.Open(sharedtest.Path(t, name), dataset.Options{Label: "-1"}))
	}
	if testing.Short() {
		t.Skip("searches all of the pen digits")
	}
	expectErrors(t, open("uci/pendigits.tra"), open("uci/pendigits.tes"), 79)
}

// expectErrors counts those of Euclidean 1-NN.
func expectErrors(t *testing.T, train, test *dataset.Data, want int) {
	labels, classes := make([]int, train.X.Rows), make([]int, test.X.Rows)
	for i, name := range train.Labels {
		labels[i] = must(strconv.Atoi(name))
	}
	c := must(FitClassifier(t.Context(), train.X, labels, ClassifierConfig{Config{Borrow: true}, Rule{K: 1}}))
	if err := c.ClassifyBatch(t.Context(), classes, mat.Matrix{}, test.X); err != nil {
		t.Fatal(err)
	}
	wrong := 0
	for i, class := range classes {
		if strconv.Itoa(class) != test.Labels[i] {
			wrong++
		}
	}
	if wrong != want {
		t.Errorf("%d errors, want %d", wrong, want)
	}
}
