package dataset

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"

	"github.com/pangolin-ml/pangolin/io/idx"
	"github.com/pangolin-ml/pangolin/io/images"
	"github.com/pangolin-ml/pangolin/io/internal/inflate"
	"github.com/pangolin-ml/pangolin/io/npy"
	"github.com/pangolin-ml/pangolin/io/npz"
)

const (
	gzipMagic  = "\x1f\x8b"
	bufferSize = 64 << 10

	// An archive's directory is at its end, so one from a pipe must be held.
	maxHeldArchive = 1 << 30
)

type format int

const (
	formatText format = iota
	formatNPY
	formatNPZ
	formatIDX
	formatFvecs
	formatImage
)

// An input is a file's bytes, decompressed, and their format.
type input struct {
	*bufio.Reader
	format  format
	gzipped bool
	whole   *io.SectionReader // nil for a live stream
	raw     inflate.Counter
}

func newInput(src io.Reader) (*input, error) {
	in := &input{whole: section(src), raw: inflate.Counter{R: src}}
	in.Reader = bufio.NewReaderSize(&in.raw, bufferSize)
	if in.gzipped = in.startsWith(gzipMagic); in.gzipped {
		z, err := gzip.NewReader(in.Reader)
		if err != nil {
			return nil, inflate.Damaged(err)
		}
		in.Reader = bufio.NewReaderSize(inflate.Guard(z, &in.raw), bufferSize)
	}
	// Peek forgets the error that it returns, so it has to be caught here.
	if _, err := in.Peek(1); err != nil && err != io.EOF {
		return nil, err
	}
	switch {
	case in.startsWith(npy.Magic):
		in.format = formatNPY
	case in.startsWith(npz.Magic):
		in.format = formatNPZ
	case in.startsWith(idx.Magic):
		in.format = formatIDX
	case in.startsWith(images.PNGMagic), in.startsWith(images.JPEGMagic):
		in.format = formatImage
	case in.startsWithWidth():
		in.format = formatFvecs
	}
	return in, nil
}

// section returns the rest of src if all of it is at hand, and otherwise nil.
func section(src io.Reader) *io.SectionReader {
	file, ok := src.(interface {
		io.ReaderAt
		io.Seeker
	})
	if !ok {
		return nil
	}
	var size int64
	switch src := src.(type) {
	case interface{ Size() int64 }:
		size = src.Size()
	case fs.File:
		if info, err := src.Stat(); err == nil && info.Mode().IsRegular() {
			size = info.Size()
		}
	}
	at, err := file.Seek(0, io.SeekCurrent)
	if err != nil || size <= at {
		return nil
	}
	return io.NewSectionReader(file, at, size-at)
}

// startsWith peeks a byte at a time, so as not to wait on a short first line.
func (in *input) startsWith(magic string) bool {
	for n := 1; n <= len(magic); n++ {
		if head, _ := in.Peek(n); string(head) != magic[:n] {
			return false
		}
	}
	return true
}

// startsWithWidth reports whether the input starts as fvecs does, with a number below 2¹⁶.
func (in *input) startsWithWidth() bool {
	head, _ := in.Peek(2)
	if len(head) == 2 && in.whole == nil && head[0]-'0' <= 9 && (head[1] == '\n' || head[1] == '\r') {
		return false // a row of text, which must not wait for the next
	}
	for n := 3; n <= 4; n++ {
		if head, _ = in.Peek(n); len(head) < n || head[n-1] != 0 {
			return false
		}
	}
	return true
}

// plainFile returns the input if it can be read at will, and otherwise nil.
func (in *input) plainFile() *io.SectionReader {
	if in.gzipped {
		return nil
	}
	return in.whole
}

// fromStart returns the plain file if there is one, and otherwise the stream.
func (in *input) fromStart() io.Reader {
	if file := in.plainFile(); file != nil {
		return file
	}
	return in.Reader
}

// progress returns the share of the input read so far, or 0 if that is unknown.
func (in *input) progress() float64 {
	if in.whole == nil {
		return 0
	}
	return float64(in.raw.N) / float64(in.whole.Size())
}

func (in *input) archive() (*npz.Archive, error) {
	if file := in.plainFile(); file != nil {
		return npz.NewReader(file, file.Size())
	}
	data, err := io.ReadAll(io.LimitReader(in, maxHeldArchive+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxHeldArchive {
		return nil, fmt.Errorf("%w: an archive of over %d MiB must be a plain file, not piped or gzipped", ErrLimit, maxHeldArchive>>20)
	}
	a, err := npz.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	// Two layers of compression get no more room than one.
	return a, inflate.Check(in.raw.N, a.Size())
}
