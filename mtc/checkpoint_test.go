package mtc

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/pangolin-ml/pangolin/ae"
)

func TestARunResumesToTheSameBits(t *testing.T) {
	x, labels := noise(60, 33, 3, 4)
	for i := 9; i < len(labels); i++ {
		labels[i] = Unlabeled // so that batches take extra labelled rows
	}
	for _, precision := range []ae.Precision{ae.Float32, ae.BFloat16} {
		c := Config{Hidden: []int{33, 32}, Pretraining: 1, Epochs: 4, Dim: 2, Reconstruction: 0.1, TangentPenalty: 1, Precision: precision}
		want := must(Fit(t.Context(), x, labels, c))(t)

		c.Checkpoint, c.CheckpointEvery = filepath.Join(t.TempDir(), "checkpoint"), 1
		var first Progress
		attempt := func(stop func(Progress) bool) (*Model, error) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			first, c.Progress = Progress{}, func(p Progress) {
				if first.Stage == 0 && p.Epoch > 0 {
					first = p
				}
				if stop(p) {
					cancel()
				}
			}
			return Fit(ctx, x, labels, c)
		}
		for _, stop := range []Progress{{Stage: 2}, {Stage: 3, Epoch: 2}, {Stage: 3, Epoch: 4}} {
			if _, err := attempt(func(p Progress) bool { return p.Stage == stop.Stage && p.Epoch == stop.Epoch }); !errors.Is(err, context.Canceled) {
				t.Fatalf("stopping at %+v gives %v", stop, err)
			}
		}
		got := must(attempt(func(Progress) bool { return false }))(t)
		if first.Stage != 3 || first.Epoch != 4 {
			t.Errorf("the last attempt began at %+v", first)
		}
		if !sameFile(t, got, want) {
			t.Errorf("in %v, the resumed run differs from the unbroken one", precision)
		}
	}
}

func TestAnotherRunsFileIsRefusedAndKept(t *testing.T) {
	x, labels := noise(20, 4, 2, 0)
	c := Config{Hidden: []int{3}, Pretraining: 1, Epochs: 2, Dim: 3, Checkpoint: filepath.Join(t.TempDir(), "checkpoint"), CheckpointEvery: 1}
	must(Fit(t.Context(), x, labels, c))(t)
	refused := func(name string, c Config, want error) {
		before := must(os.ReadFile(c.Checkpoint))(t)
		if _, err := Fit(t.Context(), x, labels, c); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", name, err, want)
		}
		if string(must(os.ReadFile(c.Checkpoint))(t)) != string(before) {
			t.Errorf("%s: the file has changed", name)
		}
	}
	other := c
	other.Seed++
	refused("another seed", other, ErrConfig)
	other = c
	other.Source = axes{}
	refused("other tangents", other, ErrConfig)
	labels[3] = 0
	refused("another label", c, ErrConfig)
	labels[3], x.Data[5] = Unlabeled, 0
	refused("another value", c, ErrConfig)
	if err := os.WriteFile(c.Checkpoint, []byte("notes"), 0o666); err != nil {
		t.Fatal(err)
	}
	refused("no checkpoint at all", c, ErrDamaged)
}
