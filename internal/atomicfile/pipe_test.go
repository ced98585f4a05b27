//go:build linux || darwin

package atomicfile_test

import (
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/pangolin-ml/pangolin/internal/atomicfile"
)

func TestPipeIsWrittenNotReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	must(t, syscall.Mkfifo(path, 0o600))
	r, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	must(t, err)
	defer r.Close()
	must(t, atomicfile.Write(path, text("through")))
	if got, err := io.ReadAll(r); string(got) != "through" {
		t.Errorf("got %q, %v", got, err)
	}
}
