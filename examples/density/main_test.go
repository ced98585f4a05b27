package main

import (
	"cmp"
	"testing"

	"github.com/pangolin-ml/pangolin/parzen"
)

func TestFlatGaussiansFitBetter(t *testing.T) {
	if testing.Short() {
		t.Skip("searches for settings")
	}
	round, err1 := score(t.Context(), parzen.Parzen)
	flat, err2 := score(t.Context(), parzen.Manifold)
	if err := cmp.Or(err1, err2); err != nil || flat < round+0.1 {
		t.Errorf("mean log-densities of %v with flat Gaussians and %v with round ones; %v", flat, round, err)
	}
}
