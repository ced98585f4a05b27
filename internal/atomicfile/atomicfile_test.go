package atomicfile_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pangolin-ml/pangolin/internal/atomicfile"
)

func text(s string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, s)
		return err
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantOnly checks that path holds content and is alone in its directory.
func wantOnly(t *testing.T, path, content string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != content {
		t.Errorf("the file holds %.20q, %v; want %q", got, err, content)
	}
	if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != 1 {
		t.Errorf("the directory holds %v", entries)
	}
}

func TestFailureKeepsTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "model")
	must(t, atomicfile.Write(path, text("old")))
	err := atomicfile.Write(path, func(w io.Writer) error {
		must(t, text(strings.Repeat("new", 1<<16))(w))
		return io.ErrShortWrite
	})
	if err != io.ErrShortWrite {
		t.Errorf("got %v", err)
	}
	wantOnly(t, path, "old")

	func() {
		defer func() { _ = recover() }()
		atomicfile.Write(path, func(io.Writer) error { panic("bug") })
	}()
	wantOnly(t, path, "old")
}

func TestErrorNamesTheTarget(t *testing.T) {
	path := filepath.Join(t.TempDir(), "absent", "model")
	if err := atomicfile.Write(path, text("")); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v", err)
	}
}

func TestKeepsPermissions(t *testing.T) {
	path := filepath.Join(t.TempDir(), "model")
	must(t, os.WriteFile(path, nil, 0o600))
	must(t, os.Chmod(path, 0o662))
	before, err := os.Stat(path)
	must(t, err)
	must(t, atomicfile.Write(path, text("new")))
	after, err := os.Stat(path)
	must(t, err)
	if after.Mode() != before.Mode() {
		t.Errorf("mode %v became %v", before.Mode(), after.Mode())
	}
	wantOnly(t, path, "new")
}

func TestFollowsLinks(t *testing.T) {
	dir := t.TempDir()
	link := filepath.Join(dir, "link")
	must(t, os.Mkdir(filepath.Join(dir, "real"), 0o777))
	if err := os.Symlink(filepath.Join("real", "model"), link); err != nil {
		t.Skip("no symbolic links:", err)
	}
	for _, content := range []string{"created", "replaced"} {
		must(t, atomicfile.Write(link, text(content)))
		wantOnly(t, filepath.Join(dir, "real", "model"), content)
	}
}
