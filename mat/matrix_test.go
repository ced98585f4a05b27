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
