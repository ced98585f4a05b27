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
	bandBytes    = 2 << 20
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

func (t *transposer) Read(p []byte) (n int, err error) {
	switch {
	case len(t.unread) > 0:
	case t.next < t.end:
		err = t.nextTile()
	case t.stream != nil:
		return t.stream.Read(p)
	default:
		return 0, io.EOF
	}
	n = copy(p, t.unread)
	t.unread = t.unread[n:]
	return n, err
}

func (t *transposer) nextTile() error {
	size, width := t.Type.Size(), t.width()
	row := t.next / width
	if row >= t.hi {
		if err := t.readBand(row); err != nil {
			return err
		}
	}
	if t.order == nil {
		t.order = storedOrder(t.Shape[1:])
	}
	lines := max(1, tileBytes/cacheLine/width) // of each column
	rows := min(lines*cacheLine/size, t.hi-row)
	t.tile = resized(t.tile, rows*width*size)
	columns, stride := t.band[(row-t.lo)*size:], t.hi-t.lo
	if size == 4 && len(t.Shape) == 2 { // the kernel moves bits, so they need not be floats
		asm.Transpose(
			asm.Block{Rows: rows, Cols: width, Stride: width, Data: view[float32](t.tile)},
			asm.Block{Rows: width, Cols: rows, Stride: stride, Data: view[float32](columns)})
	} else {
		gather := [...]func(dst, src []byte, order []int, stride int){
			1: gather[[1]byte], 2: gather[[2]byte], 4: gather[[4]byte], 8: gather[[8]byte],
		}[size]
		gather(t.tile, columns, t.order, stride)
	}
	t.unread, t.next = t.tile, t.next+rows*width
	return nil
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
