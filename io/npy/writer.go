package npy

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/io/internal/array"
	"github.com/pangolin-ml/pangolin/mat"
)

// UnknownRows, as the first dimension, makes a [Writer] count the rows itself.
const UnknownRows = -1

// ErrShape reports a shape that is invalid, or that the values written do not fill exactly.
var ErrShape = errors.New("wrong shape")

// An Element is a type that can be written.
type Element interface {
	float32 | float64 | int64 | uint8
}

// A Writer streams one array in row-major order.
type Writer[T Element] struct {
	dst     io.Writer
	shape   []int
	unit    int64 // elements in the array, or in a row if the rows are unknown
	written int64
	chunk   []byte
	patch   io.WriterAt // non-nil if the rows are unknown
	held    *heldFile   // non-nil if dst itself cannot be patched
}

// NewWriter starts an array of the given shape, whose first dimension may be
// [UnknownRows]. Close then completes the header: in place if dst is an
// [io.WriterAt] that is at its start. For any other dst, such as a pipe, the
// array is held in memory until then.
func NewWriter[T Element](dst io.Writer, shape ...int) (*Writer[T], error) {
	w := &Writer[T]{dst: dst, shape: slices.Clone(shape)}
	known := shape
	if len(shape) > 0 && shape[0] == UnknownRows {
		known = shape[1:]
		var ok bool
		if w.patch, ok = dst.(io.WriterAt); !ok || !atStart(dst) {
			w.held = &heldFile{dst: dst}
			w.dst, w.patch = w.held, w.held
		}
	}
	n, ok := array.Count(known, math.MaxInt)
	if !ok || len(shape) > maxDims {
		return nil, fmt.Errorf("%w: %v", ErrShape, shape)
	}
	w.unit = int64(n)
	if _, err := w.dst.Write(w.header()); err != nil {
		return nil, err
	}
	return w, nil
}

// atStart reports false for a file that has been written to, or that is really a pipe.
func atStart(dst io.Writer) bool {
	file, ok := dst.(io.Seeker)
	if !ok {
		return true
	}
	at, err := file.Seek(0, io.SeekCurrent)
	return err == nil && at == 0
}

func (w *Writer[T]) header() []byte {
	descr := "|u1"
	switch any(T(0)).(type) {
	case float32:
		descr = "<f4"
	case float64:
		descr = "<f8"
	case int64:
		descr = "<i8"
	}
	return encodeHeader(descr, w.shape)
}

// Write appends values, which need not be whole rows.
func (w *Writer[T]) Write(values []T) error {
	for part := range slices.Chunk(values, 8<<10) {
		w.chunk, _ = binary.Append(w.chunk[:0], binary.LittleEndian, part) // cannot fail for an Element
		if _, err := w.dst.Write(w.chunk); err != nil {
			return err
		}
		w.written += int64(len(part))
	}
	return nil
}

// Close checks that the array is complete. It does not close the destination.
func (w *Writer[T]) Close() error {
	rows := int64(1)
	if w.patch != nil {
		rows = w.written / max(w.unit, 1)
	}
	if w.written != rows*w.unit {
		return fmt.Errorf("%w: %d values for an array of shape %v", ErrShape, w.written, w.shape)
	}
	if w.patch == nil {
		return nil
	}
	w.shape[0] = int(rows)
	if _, err := w.patch.WriteAt(w.header(), 0); err != nil || w.held == nil {
		return err
	}
	_, err := w.held.WriteTo(w.held.dst)
	return err
}

// A heldFile keeps in memory what is bound for dst.
type heldFile struct {
	bytes.Buffer
	dst io.Writer
}

func (f *heldFile) WriteAt(p []byte, offset int64) (int, error) {
	return copy(f.Bytes()[offset:], p), nil
}

// Write writes m as an array of float32. Its shape is m's own, unless one is given.
func Write(dst io.Writer, m mat.Matrix, shape ...int) error {
	if len(shape) == 0 {
		shape = []int{m.Rows, m.Cols}
	}
	w, err := NewWriter[float32](dst, shape...)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(w.dst, 64<<10) // or else each row is a system call
	w.dst = buffered
	for i := range m.Rows {
		if err := w.Write(m.Row(i)); err != nil {
			return err
		}
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	return w.Close()
}
