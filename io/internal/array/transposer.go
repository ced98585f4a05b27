package array

import (
	"io"
	"slices"
	"unsafe"
)

// A band has at least this many bytes of each column, so that reading it is worth a system call.
const leastRun = 8 << 10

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
	width, _ := Count(t.Shape[1:], t.end)
	size, row := t.Type.Size(), t.next/width
	if row >= t.hi {
		if err := t.readBand(row, width); err != nil {
			return err
		}
	}
	if t.order == nil {
		t.order = storedOrder(t.Shape[1:])
	}
	const cacheLine = 64
	rows := min(max(cacheLine/size, chunkSize/8/size/width), t.hi-row, t.end/width-row)
	t.tile = slices.Grow(t.tile[:0], rows*width*size)[:rows*width*size]
	gather := [...]func(dst, src []byte, order []int, stride int){
		1: gather[[1]byte], 2: gather[[2]byte], 4: gather[[4]byte], 8: gather[[8]byte],
	}[size]
	gather(t.tile, t.band[(row-t.lo)*size:], t.order, t.hi-t.lo)
	t.unread, t.next = t.tile, t.next+rows*width
	return nil
}

// readBand reads a band that holds the given row.
func (t *transposer) readBand(row, width int) (err error) {
	size, rows := t.Type.Size(), t.Shape[0]
	if t.stream != nil {
		if t.band, err = ReadExactly(t.stream, rows*width*size); err == nil {
			t.hi = rows
		}
		return err
	}
	// The odd 64 keeps the band's columns from sharing sets of the cache.
	height := (max(leastRun, 4*chunkSize/width) + 64) / size
	lo := row - row%height
	hi := lo + min(height, rows-lo)
	t.band = slices.Grow(t.band[:0], (hi-lo)*width*size)[:(hi-lo)*width*size]
	run := (hi - lo) * size
	if hi-lo == rows { // the columns adjoin
		run = len(t.band)
	}
	for column := 0; column*run < len(t.band); column++ {
		if n, err := t.file.ReadAt(t.band[column*run:][:run], int64((column*rows+lo)*size)); n < run {
			return required(err)
		}
	}
	t.lo, t.hi = lo, hi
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
func gather[E any](dst, src []byte, order []int, stride int) {
	rows, columns, width := elementsIn[E](dst), elementsIn[E](src), len(order)
	height := len(rows) / width
	for j, column := range order {
		for _, element := range columns[column*stride:][:height] {
			rows[j] = element
			j += width
		}
	}
}

// elementsIn views b as arrays of bytes, which need no alignment.
func elementsIn[E any](b []byte) []E {
	return unsafe.Slice((*E)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/int(unsafe.Sizeof(*new(E))))
}
