package mat

import (
	"slices"
	"testing"
)

func TestResizingAViewSparesItsParent(t *testing.T) {
	parent := New(4, 4)
	for _, view := range []Matrix{parent.View(0, 0, 4, 2), parent.Slice(0, 1)} {
		view.Resize(4, 2)
		for i := range view.Data {
			view.Data[i] = 1
		}
	}
	if slices.Contains(parent.Data, 1) {
		t.Errorf("the parent holds %v", parent.Data)
	}
}

func TestGatherCopiesTheGivenRows(t *testing.T) {
	src, dst := Of(3, 2, []float32{0, 1, 2, 3, 4, 5}), New(4, 3)
	Gather(dst.View(0, 1, 4, 2), src, []int32{2, 0, 2, 1})
	if want := []float32{0, 4, 5, 0, 0, 1, 0, 4, 5, 0, 2, 3}; !slices.Equal(dst.Data, want) {
		t.Errorf("got %v, want %v", dst.Data, want)
	}
}
