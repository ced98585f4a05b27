// Package atomicfile replaces files so that an error, a full disk or a crash
// leaves either the old contents or the new, never a mixture.
package atomicfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// Write makes the file at path hold what write produces. The writer is
// buffered, and an error from write is returned as it is.
//
// An existing file keeps its permissions, and a symbolic link keeps pointing
// where it did. Devices, pipes and the process's own standard output cannot
// be replaced, and are simply written to. For any other file the writer is
// also an [io.WriterAt], so that a header can be completed last.
func Write(path string, write func(io.Writer) error) error {
	stream := func(w *bufio.Writer) error { return write(w) }
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return replace(path, nil, write)
	case err != nil:
		return err
	case isStdout(old):
		return buffered(os.Stdout, stream)
	case old.Mode().IsRegular():
		return replace(path, old, write)
	}
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	return buffered(f, stream)
}

// isStdout recognises /dev/stdout even when the shell has sent it to a file.
func isStdout(file fs.FileInfo) bool {
	stdout, err := os.Stdout.Stat()
	return err == nil && os.SameFile(file, stdout)
}

// replace renames a finished temporary file over path; old is nil if path is new.
func replace(path string, old fs.FileInfo, write func(io.Writer) error) (err error) {
	dir, name := filepath.Split(followLinks(path))
	temp := fmt.Sprintf("%s.pangolin-%016x.tmp", dir, rand.Uint64())
	defer func() {
		// The caller has never heard of the temporary file.
		var pathErr *fs.PathError
		if errors.As(err, &pathErr) && pathErr.Path == temp {
			pathErr.Path = path
		}
	}()

	// os.CreateTemp would force mode 0600 on a new file and ignore the umask.
	perm := fs.FileMode(0o666)
	if old != nil {
		perm = old.Mode().Perm()
	}
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	defer os.Remove(temp)
	defer f.Close()
	if old != nil {
		// Undo the umask. File systems without modes, such as FAT, may refuse.
		_ = f.Chmod(perm)
	}

	if err := buffered(f, func(w *bufio.Writer) error { return write(patchable{w, f}) }); err != nil {
		return err
	}
	if err := f.Sync(); err != nil {
		return err
	}
	if err := f.Close(); err != nil {
		return err
	}
	if err := os.Rename(temp, dir+name); err != nil {
		return err
	}
	syncDir(dir + ".")
	return nil
}

// followLinks returns the file that path leads to. Unlike
// filepath.EvalSymlinks, it follows a link to a file that does not exist yet.
// It never cleans a path, since that misreads ".." after a linked directory.
func followLinks(path string) string {
	const maxLinks = 255
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			dir, _ := filepath.Split(path)
			target = dir + target
		}
		path = target
	}
	return path
}

// syncDir makes a rename outlast a power cut, on systems that allow it.
func syncDir(dir string) {
	if d, err := os.Open(dir); err == nil {
		_ = d.Sync()
		d.Close()
	}
}

func buffered(f *os.File, write func(*bufio.Writer) error) error {
	w := bufio.NewWriterSize(f, 64<<10)
	if err := write(w); err != nil {
		return err
	}
	return w.Flush()
}

// A patchable is a buffered file whose earlier bytes can be overwritten.
type patchable struct {
	*bufio.Writer
	file *os.File
}

func (p patchable) WriteAt(b []byte, offset int64) (int, error) {
	if err := p.Flush(); err != nil {
		return 0, err
	}
	return p.file.WriteAt(b, offset)
}
