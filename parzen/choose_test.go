package parzen

import (
	"context"
	"testing"

	"github.com/pangolin-ml/pangolin/mat"
)

func TestClassesOfOneRowKeepSigmaNearTheirSpacing(t *testing.T) {
	c, err := FitClassifier(context.Background(), mat.Of(3, 1, []float32{0, 1, 2}), []int{0, 1, 2}, ClassifierConfig{})
	if err != nil {
		t.Fatal(err)
	}
	if sigma := c.Config().Sigma; sigma < 0.25 || sigma > 2 {
		t.Errorf("σ is %v for rows 1 apart", sigma)
	}
}
