package main

import (
	"cmp"
	"testing"

	"github.com/pangolin-ml/pangolin"
)

func TestTangentsHelp(t *testing.T) {
	euclidean, err1 := errorRate(t.Context(), nil)
	tangent, err2 := errorRate(t.Context(), pangolin.ImageTangents{})
	if err := cmp.Or(err1, err2); err != nil || tangent >= euclidean/2 {
		t.Errorf("error rates %v with tangents and %v without; %v", tangent, euclidean, err)
	}
}
