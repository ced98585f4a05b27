// Package fvecs reads the format in which SIFT, GIST and other benchmarks of
// nearest-neighbour search come.
//
// A file has no header. Each row is its number of values as an int32, and then
// those values as float32, all little-endian.
package fvecs

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/pangolin-ml/pangolin/io/internal/array"
	"github.com/pangolin-ml/pangolin/io/internal/fault"
)

// MaxWidth limits the values in a row. So a file's third and fourth bytes are
// zero, as no text's are, and the first two are not, as an IDX file's are.
const MaxWidth = 1<<16 - 1

var (
	// ErrFormat reports a file that is cut short or is not fvecs.
	ErrFormat = fault.ErrFormat
	// ErrType reports an ivecs file, which has the same layout but holds integers.
	ErrType = fault.ErrType
)

// A Reader steps through the rows of a file, in constant memory.
type Reader struct {
	src   *bufio.Reader
	width int
	rows  int // read so far
}

// NewReader reads src as far as the end of its first row.
func NewReader(src io.Reader) (*Reader, error) {
	r := &Reader{src: buffered(src)}
	head, err := r.peek()
	if err == io.EOF {
		return nil, fmt.Errorf("%w: the file is empty", ErrFormat)
	} else if err != nil {
		return nil, err
	}
	width := binary.LittleEndian.Uint32(head)
	if width < 1 || width > MaxWidth {
		return nil, fmt.Errorf("%w: an fvecs row has from 1 to %d values, not %d", ErrFormat, MaxWidth, width)
	}
	r.width = int(width)
	row, err := r.peek()
	if err != nil {
		return nil, err
	}
	if holdsIntegers(row[4:]) {
		return nil, fmt.Errorf("%w: it holds the integers of ivecs, not the floats of fvecs", ErrType)
	}
	return r, nil
}

// holdsIntegers reports whether values, read as floats, are all below 10⁻²⁸ and not all 0.
func holdsIntegers(values []byte) bool {
	var union uint32
	for i := 0; i < len(values); i += 4 {
		union |= binary.LittleEndian.Uint32(values[i:])
	}
	return union != 0 && union < 1<<28
}

// From returns another reader, which starts at the given row of r's file and
// can be used at the same time as r.
func (r *Reader) From(file io.ReaderAt, row int) *Reader {
	rest := io.NewSectionReader(file, int64(row)*int64(4+4*r.width), math.MaxInt64)
	return &Reader{src: buffered(rest), width: r.width, rows: row}
}

// buffered has room for any row.
func buffered(src io.Reader) *bufio.Reader { return bufio.NewReaderSize(src, 4+4*MaxWidth) }

// Width returns the number of values in a row.
func (r *Reader) Width() int { return r.width }

// Ready reports whether another row has already arrived, so that Read need not wait for it.
func (r *Reader) Ready() bool { return r.src.Buffered() >= 4+4*r.width }

// Read sets the first Width values of dst to the next row, or returns io.EOF.
func (r *Reader) Read(dst []float32) error {
	row, err := r.peek()
	if err != nil {
		return err
	}
	if width := binary.LittleEndian.Uint32(row); width != uint32(r.width) {
		return fmt.Errorf("%w: read as fvecs, row %d has %d values, but row 0 has %d", ErrFormat, r.rows, width, r.width)
	}
	array.Decode(dst[:r.width], row[4:], array.Float32)
	r.rows++
	_, err = r.src.Discard(len(row))
	return err
}

func (r *Reader) peek() ([]byte, error) {
	row, err := r.src.Peek(4 + 4*r.width)
	if err == io.EOF && len(row) > 0 {
		err = fmt.Errorf("%w: read as fvecs, the file ends within row %d: %w", ErrFormat, r.rows, io.ErrUnexpectedEOF)
	}
	return row, err
}
