// Package npz reads NumPy's archives: zip files of named NPY arrays.
package npz

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/pangolin-ml/pangolin/io/internal/fault"
	"github.com/pangolin-ml/pangolin/io/internal/inflate"
)

// Magic is how every archive that holds an array begins.
const Magic = "PK\x03\x04"

var (
	// ErrFormat reports a file that is damaged or is not NPZ.
	ErrFormat = fault.ErrFormat
	// ErrLimit reports an array that expands implausibly far.
	ErrLimit = fault.ErrLimit
	// ErrNoArray reports a name that the archive lacks.
	ErrNoArray = errors.New("no such array")
)

// An Archive is a set of named arrays.
type Archive struct {
	files map[string]*zip.File
	size  uint64
}

// NewReader reads the directory of the archive of the given size in src.
func NewReader(src io.ReaderAt, size int64) (*Archive, error) {
	z, err := zip.NewReader(src, size)
	if err != nil {
		return nil, inflate.Damaged(fmt.Errorf("NPZ directory: %w", err))
	}
	a := &Archive{files: map[string]*zip.File{}, size: uint64(size)}
	for _, f := range z.File {
		if name, ok := strings.CutSuffix(f.Name, ".npy"); ok {
			a.files[name] = f
		}
	}
	if len(a.files) == 0 {
		return nil, fmt.Errorf("%w: a zip file with no NumPy arrays; unpack it, or if it is a workbook, save it as CSV", ErrFormat)
	}
	return a, nil
}

// Names returns the arrays' names, sorted.
func (a *Archive) Names() []string { return slices.Sorted(maps.Keys(a.files)) }

// Size returns the bytes that the arrays claim to take when unpacked.
func (a *Archive) Size() (total uint64) {
	for _, f := range a.files {
		total += min(f.UncompressedSize64, math.MaxUint64-total)
	}
	return total
}

// Open returns the named array as an NPY file, for package npy to decode.
func (a *Archive) Open(name string) (io.Reader, error) {
	f, ok := a.files[name]
	if !ok {
		return nil, fmt.Errorf("%w: %q is not among %.40q", ErrNoArray, name, a.Names())
	}
	// Package zip fails on a member that outgrows its stated size, so checking
	// that size refuses a bomb before any of it is unpacked.
	packed := inflate.Counter{N: min(f.CompressedSize64, a.size)}
	if err := inflate.Check(packed.N, f.UncompressedSize64); err != nil {
		return nil, err
	}
	member, err := f.Open() // holds nothing that needs closing
	if err != nil {
		return nil, inflate.Damaged(fmt.Errorf("NPZ member: %w", err))
	}
	return inflate.Guard(member, &packed), nil
}
