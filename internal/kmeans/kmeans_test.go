package kmeans

import (
	"math"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/mat"
)

func TestFindsSeparateGroups(t *testing.T) {
	// The first two rows start in the same group.
	x := mat.Of(7, 1, []float32{0, 2, 0, 2, 100, 103, 106})
	c, err := Fit(t.Context(), x, 2, 5, 1)
	if err != nil {
		t.Fatal(err)
	}
	got := []float64{float64(c.Means.Data[0]), float64(c.Means.Data[1]), c.Radii[0], c.Radii[1]}
	want := []float64{1, 103, 1, math.Sqrt(6)}
	near := func(a, b float64) bool { return math.Abs(a-b) < 1e-4 }
	if !slices.EqualFunc(got, want, near) || !slices.Equal(c.Sizes, []int{4, 3}) {
		t.Errorf("means and radii %v, sizes %v; want %v and [4 3]", got, c.Sizes, want)
	}
}

func TestRepeatedRowsLeaveAGroupEmpty(t *testing.T) {
	c, err := Fit(t.Context(), mat.Of(3, 1, []float32{7, 7, 7}), 2, 3, 1)
	if err != nil || !slices.Equal(c.Sizes, []int{3, 0}) || c.Radii[0] > 1e-6 || c.Radii[1] != 0 {
		t.Errorf("got %+v, %v; want one group of three with no spread", c, err)
	}
}
