package npy_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/pangolin-ml/pangolin/io/npy"
	"github.com/pangolin-ml/pangolin/mat"
)

func TestUnknownRowsInAFileThatCannotBePatched(t *testing.T) {
	x := mat.Of(2, 2, []float32{1, 2, 3, 4})
	var want bytes.Buffer
	if err := npy.Write(&want, x); err != nil {
		t.Fatal(err)
	}

	path := filepath.Join(t.TempDir(), "two.npy")
	file, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	err = errors.Join(npy.Write(file, x), npy.Write(file, x, npy.UnknownRows, 2), file.Close())
	if got, _ := os.ReadFile(path); err != nil || !bytes.Equal(got, bytes.Repeat(want.Bytes(), 2)) {
		t.Errorf("after another array: got %q, %v", got, err)
	}

	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	err = errors.Join(npy.Write(w, x, npy.UnknownRows, 2), w.Close())
	if got, _ := io.ReadAll(r); err != nil || !bytes.Equal(got, want.Bytes()) {
		t.Errorf("in a pipe: got %q, %v", got, err)
	}
}

type callCounter int

func (c *callCounter) Write(p []byte) (int, error) {
	*c++
	return len(p), nil
}

func TestWriteGathersRows(t *testing.T) {
	var calls callCounter
	if err := npy.Write(&calls, mat.New(1000, 3)); err != nil || calls > 2 {
		t.Errorf("%d calls, %v", calls, err)
	}
}
