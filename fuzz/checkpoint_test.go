package fuzz

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/pangolin-ml/pangolin/mtc"
)

// FuzzCheckpoint requires that training refuses a checkpoint by name, or resumes from it to a model that loads.
func FuzzCheckpoint(f *testing.F) {
	x := sheets(1, 12, 4)
	c := mtc.Config{Hidden: []int{3}, Pretraining: 1, Dim: 1, Epochs: 2, Checkpoint: filepath.Join(f.TempDir(), "checkpoint"), CheckpointEvery: 1}
	must(mtc.Fit(f.Context(), x, classesOf(x), c))(f)
	header, body := headerAndBody(must(os.ReadFile(c.Checkpoint))(f))
	f.Add(header, body, []byte(nil))
	c.CheckpointEvery = time.Hour
	f.Fuzz(func(t *testing.T, header string, body, edits []byte) {
		file := reseal(edited(safetensorsFile(header, body), edits))
		defer boundMemory(t, len(file))()
		if err := os.WriteFile(c.Checkpoint, file, 0o666); err != nil {
			t.Fatal(err)
		}
		m, err := mtc.Fit(t.Context(), x, classesOf(x), c)
		if !isAny(err, mtc.ErrDamaged, mtc.ErrNewer, mtc.ErrKind, mtc.ErrConfig, mtc.ErrShape, mtc.ErrValue, mtc.ErrDiverged) {
			must(mtc.Load(must(must(m, err)(t).MarshalBinary())(t)))(t)
		}
	})
}
