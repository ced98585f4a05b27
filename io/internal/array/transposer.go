package array

import (
	"io"
	"math"

	"github.com/pangolin-ml/pangolin/asm"
)

const (
	cacheLine = 64
	tileBytes = 16 << 10

	// A band takes bandBytes, or more if it has under leastRun of each column, since
	// that is worth a system call. It never takes more than maxBandBytes, or one row.
	bandBytes    = 512 << 10
	leastRun     = 8 << 10
	maxBandBytes = 32 << 20
)

// width returns the elements in a row.
func (l Layout) width() int {
	n, _ := Count(l.Shape[1:], math.MaxInt)
	return n
}

// bandRows returns the height of a band.
func (l Layout) bandRows() int {
	// The odd line keeps the band's columns from sharing sets of the cache.
	run := min(max(leastRun, bandBytes/l.width())+cacheLine, maxBandBytes/l.width())
	return min(max(1, run/l.Type.Size()), l.Shape[0])
}

// A transposer presents column-major elements in row-major order. A row is
// spread over the whole input, so it reads a file a band of rows at a time, and
// has to hold all of a stream.
type transposer struct {
	Layout
	file      io.ReaderAt
	stream    io.Reader // if there is no file
	next, end int       // the elements still to be put in a tile

	order  []int  // for each column of a row, its place among those stored
	band   []byte // rows lo to hi, column-major
	lo, hi int
	tile   []byte // a few of them, row-major
	unread []byte // the end of tile
}

func (t *transposer) Read(p []byte) (int, error) {
	switch {
	case len(t.unread) > 0:
	case t.next < t.end:
		size, err := t.prepareTile()
		if err != nil {
			return 0, err
		}
		if size <= len(p) {
			t.fillTile(p[:size])
			return size, nil
		}
		t.tile = resized(t.tile, size)
		t.fillTile(t.tile)
		t.unread = t.tile
	case t.stream != nil:
		return t.stream.Read(p)
	default:
		return 0, io.EOF
	}
	n := copy(p, t.unread)
	t.unread = t.unread[n:]
	return n, nil
}

// prepareTile brings the next rows into the band, and returns the size of a tile of them.
func (t *transposer) prepareTile() (bytes int, err error) {
	size, width := t.Type.Size(), t.width()
	row := t.next / width
	if row >= t.hi {
		if err := t.readBand(row); err != nil {
			return 0, err
		}
	}
	if t.order == nil {
		t.order = storedOrder(t.Shape[1:])
	}
	lines := max(1, tileBytes/cacheLine/width) // of each column
	return min(lines*cacheLine/size, t.hi-row) * width * size, nil
}

// fillTile sets tile to the next rows.
func (t *transposer) fillTile(tile []byte) {
	size, width, stride := t.Type.Size(), len(t.order), t.hi-t.lo
	rows, columns := len(tile)/size/width, t.band[(t.next/width-t.lo)*size:]
	t.next += rows * width
	switch {
	case size == 4 && len(t.Shape) == 2: // the kernel moves bits, so they need not be floats
		asm.Transpose(
			asm.Block{Rows: rows, Cols: width, Stride: width, Data: view[float32](tile)},
			asm.Block{Rows: width, Cols: rows, Stride: stride, Data: view[float32](columns)})
	case size == 8:
		gather[[8]byte](tile, columns, t.order, stride)
	case size == 4:
		gather[[4]byte](tile, columns, t.order, stride)
	case size == 2:
		gather[[2]byte](tile, columns, t.order, stride)
	default:
		gather[byte](tile, columns, t.order, stride)
	}
}

// readBand reads a band that starts at the given row.
func (t *transposer) readBand(lo int) (err error) {
	size, rows, width := t.Type.Size(), t.Shape[0], t.width()
	if t.stream != nil {
		if t.band, err = ReadExactly(t.stream, rows*width*size); err == nil {
			t.hi = rows
		}
		return err
	}
	height := min(t.bandRows(), t.end/width-lo)
	t.band = resized(t.band, height*width*size)
	run := height * size
	if height == rows { // the columns adjoin
		run = len(t.band)
	}
	for column := 0; column*run < len(t.band); column++ {
		if n, err := t.file.ReadAt(t.band[column*run:][:run], int64((column*rows+lo)*size)); n < run {
			return required(err)
		}
	}
	t.lo, t.hi = lo, lo+height
	return nil
}

// storedOrder returns the column-major index of each element of an array, in row-major order.
func storedOrder(shape []int) []int {
	order := []int{0}
	for _, length := range shape {
		longer := make([]int, 0, len(order)*length)
		for _, first := range order {
			for i := range length {
				longer = append(longer, first+i*len(order))
			}
		}
		order = longer
	}
	return order
}

// gather fills dst with rows of elements of type E, from columns that start stride elements apart.
// As arrays of bytes, they need no alignment.
func gather[E any](dst, src []byte, order []int, stride int) {
	rows, columns, width := view[E](dst), view[E](src), len(order)
	height := len(rows) / width
	for j, column := range order {
		for _, element := range columns[column*stride:][:height] {
			rows[j] = element
			j += width
		}
	}
}
