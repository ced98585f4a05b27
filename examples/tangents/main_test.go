package main

import (
	"math"
	"testing"
)

func TestTangentsFollowTheRing(t *testing.T) {
	if testing.Short() {
		t.Skip("trains a deep model")
	}
	data := ring(1000)
	tangents, err := findTangents(t.Context(), data)
	if err != nil || tangents.Rows != data.X.Rows {
		t.Fatalf("%d tangents for %d rows, error %v", tangents.Rows, data.X.Rows, err)
	}
	alignment := 0.0
	for i := range data.X.Rows {
		dx, dy := -3*data.At(i, 1), data.At(i, 0)/3
		cosine := (dx*float64(tangents.At(i, 0)) + dy*float64(tangents.At(i, 1))) / math.Hypot(dx, dy)
		alignment += cosine * cosine / float64(data.X.Rows)
	}
	if !(alignment > 0.95) {
		t.Errorf("the mean squared cosine with the true tangents is %.3f", alignment)
	}
}
