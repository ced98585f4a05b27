package mtc

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc64"
	"io/fs"
	"os"
	"time"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/internal/atomicfile"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/modelfile"
	"github.com/pangolin-ml/pangolin/internal/nn"
	"github.com/pangolin-ml/pangolin/mat"
)

// A checkpoint keeps a run's state in a file: the encoder if the run trained one, and then
// fine-tuning's weights and running means. Tangents are large and are found again. One with no path does nothing.
type checkpoint struct {
	path  string
	every time.Duration
	due   time.Time
	// run and tangents are digests, which tell this run's state from another's.
	run, tangents uint64
	epochs        int
	found, stack  *modelfile.File
}

const checkpointKind = "mtc-checkpoint"

func openCheckpoint(c *Config, d *data) (*checkpoint, error) {
	k := &checkpoint{path: c.Checkpoint, every: cmp.Or(c.CheckpointEvery, 30*time.Second), epochs: c.Epochs}
	if k.path == "" {
		return k, nil
	}
	var encoder []byte
	var err error
	if c.Encoder != nil {
		if encoder, err = c.Encoder.MarshalBinary(); err != nil {
			return nil, err
		}
	}
	k.run, k.due = digest(d.x, c, d.labels, encoder), time.Now().Add(k.every)
	saved, err := os.ReadFile(k.path)
	if errors.Is(err, fs.ErrNotExist) {
		return k, nil
	} else if err != nil {
		return nil, err
	}
	if k.found, err = modelfile.Adopt(saved, checkpointKind); err != nil {
		return nil, &fs.PathError{Op: "resume from", Path: k.path, Err: err}
	}
	return k, k.match("run", k.run)
}

// digest sums up a matrix, and any values that JSON can hold.
func digest(x mat.Matrix, more ...any) uint64 {
	h := crc64.New(crc64.MakeTable(crc64.ECMA))
	// A hash takes every write, and the settings are finite.
	_ = json.NewEncoder(h).Encode(more)
	for i := range x.Rows {
		_ = binary.Write(h, binary.LittleEndian, x.Row(i))
	}
	return h.Sum64()
}

func (k *checkpoint) match(key string, want uint64) error {
	var got uint64
	if err := k.found.JSON(key, &got); err != nil || got == want {
		return err
	}
	return check.BadConfig("the checkpoint %s is from other data or settings, or another kind of CPU; delete it to start afresh", k.path)
}

// encoder returns the one that was saved, or else the one that train returns.
func (k *checkpoint) encoder(train func() (*ae.Model, error)) (m *ae.Model, err error) {
	if k.found != nil {
		if k.stack, err = k.found.Inner("encoder"); err != nil {
			return nil, err
		}
		return ae.FromFile(k.stack, 0)
	}
	if m, err = train(); err != nil || k.path == "" {
		return m, err
	}
	k.stack = m.File()
	return m, k.save(func(*modelfile.File) {})
}

// resume puts g in the state that was saved, if any, and returns the epochs that led to it.
func (k *checkpoint) resume(g *nn.Graph, tangents *bundle) (history []Epoch, err error) {
	if tangents != nil && k.path != "" {
		k.tangents = digest(tangents.scales)
	}
	if k.found == nil || !k.found.Has("history") {
		return nil, nil
	}
	err = cmp.Or(k.match("tangents", k.tangents), k.found.JSON("history", &history), g.Restore(k.found))
	if k.found = nil; err == nil && len(history) >= k.epochs {
		err = &fs.PathError{Op: "resume from", Path: k.path, Err: ErrDamaged}
	}
	return history, err
}

func (k *checkpoint) saveTuning(g *nn.Graph, history []Epoch) error {
	return k.save(func(f *modelfile.File) {
		f.SetJSON("tangents", k.tangents)
		f.SetJSON("history", history)
		g.Save(f)
	})
}

// save writes the file if it is due.
func (k *checkpoint) save(fill func(*modelfile.File)) error {
	if k.path == "" || time.Now().Before(k.due) {
		return nil
	}
	f := modelfile.New(checkpointKind)
	f.SetJSON("run", k.run)
	if fill(f); k.stack != nil {
		f.Nest("encoder", k.stack)
	}
	err := atomicfile.Write(k.path, f.Write)
	k.due = time.Now().Add(k.every)
	return err
}
