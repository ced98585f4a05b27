package asm

import (
	"math"
	"unsafe"
)

// Codes holds rounded rows in panels, whose layout depends on the CPU. A panel
// has a word of four bytes from each of its rows, then the next, and so on; and
// after those each row's scale and norm.
type Codes struct {
	form        *filterForm
	panelShift  uint // the form's, or 0 if each row is a panel of its own
	rows, words int
	data        []uint32
	slacks      []float32
}

// The terms that follow a row's words.
const (
	scaleTerm = iota
	normTerm
	terms
)

// lineWords fill a cache line.
const lineWords = 16

// NewCodes returns room for rows of the given width.
func NewCodes(rows, width int) *Codes { return newCodes(rows, width, activeFilter().panelShift) }

// NewRowCodes is NewCodes for rows that are mostly read one at a time, by Square. Filter takes only their Run.
func NewRowCodes(rows, width int) *Codes { return newCodes(rows, width, 0) }

func newCodes(rows, width int, panelShift uint) *Codes {
	if rows < 0 || width < 1 || width > MaxCodeWidth {
		panic(wrongShape)
	}
	c := &Codes{form: activeFilter(), panelShift: panelShift, rows: rows, words: (width + 3) / 4}
	padded := (rows + FilterStep - 1) &^ (FilterStep - 1)
	size := padded*(c.words+terms) + lineWords // Square reads whole lines
	all := make([]uint32, size+padded+lineWords)
	all = all[-uintptr(unsafe.Pointer(&all[0]))/4%lineWords:]
	c.data, c.slacks = all[:size], floats(all[size:][:padded])
	return c
}

func floats(words []uint32) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(words))), len(words))
}

// Set stores a row. Different rows may be set at once.
func (c *Codes) Set(row int, code *Code) {
	if uint(row) >= uint(c.rows) || len(code.bytes) != 4*c.words {
		panic(wrongShape)
	}
	bias, step := uint32(c.form.rowBias)*0x01010101, 1<<c.panelShift
	data, at := c.data, row&^(step-1)*(c.words+terms)+row&(step-1)
	for b := code.bytes; len(b) >= 4; b = b[4:] {
		data[at] = bias ^ (uint32(uint8(b[0])) | uint32(uint8(b[1]))<<8 | uint32(uint8(b[2]))<<16 | uint32(uint8(b[3]))<<24)
		at += step
	}
	data[at+scaleTerm*step] = math.Float32bits(code.scale)
	data[at+normTerm*step] = math.Float32bits(code.norm)
	c.slacks[row] = code.Slack * (1 + margin)
}

// Slack returns at least the slack of a row's code.
func (c *Codes) Slack(row int) float32 { return c.slacks[row] }

// Run returns the rows from lo up to hi, numbered from 0, as Filter takes them. Row codes are
// turned into panels in room, which comes from NewCodes. Others are viewed, and need no room.
func (c *Codes) Run(room *Codes, lo, hi int) Codes {
	if lo < 0 || lo%FilterStep != 0 || hi <= lo || hi > c.rows {
		panic(outOfBounds)
	}
	size, shift := c.words+terms, c.form.panelShift
	run := Codes{c.form, shift, hi - lo, c.words, c.data[lo*size:], c.slacks[lo:]}
	if c.panelShift == shift {
		return run
	}
	if room.words != c.words || room.rows < run.rows {
		panic(wrongShape)
	}
	panel := func(data []uint32, first, rows, cols int) Block {
		return Block{rows, cols, cols, floats(data[first*size:][:rows*cols])}
	}
	for first, rows := 0, 1<<shift; first < run.rows; first += rows {
		Transpose(panel(room.data, first, size, rows), panel(run.data, first, rows, size))
	}
	run.data = room.data
	return run
}

type rowDotCall struct {
	sums             [lineWords]int32 // first, where assembly expects it
	row, query, next unsafe.Pointer
	lines            int
}

// Square returns what Filter would put in Hits.Squares, for one of some row codes. It also starts to fetch the next.
func (c *Codes) Square(row int, query *Code, next int) float32 {
	if uint(row) >= uint(c.rows) || uint(next) >= uint(c.rows) || len(query.bytes) != 4*c.words || c.panelShift != 0 {
		panic(wrongShape)
	}
	// What lies past the row's words meets the zeros that pad the query.
	var call rowDotCall
	words := c.data[row*(c.words+terms):]
	call.row, call.query, call.next = unsafe.Pointer(&words[0]), unsafe.Pointer(&query.bytes[0]), unsafe.Pointer(&c.data[next*(c.words+terms)])
	call.lines = (c.words + lineWords - 1) / lineWords
	call.dispatch(c.form)
	dot := -c.form.rowBias * query.sum
	for _, sum := range &call.sums {
		dot += sum
	}
	scale, norm := math.Float32frombits(words[c.words+scaleTerm]), math.Float32frombits(words[c.words+normTerm])
	return float32(dot)*scale*(-2*query.scale) + (norm + query.norm)
}

func rowDotGo(c *rowDotCall) {
	query, sum := unsafe.Slice((*[4]int8)(c.query), lineWords*c.lines), int32(0)
	for w, word := range unsafe.Slice((*uint32)(c.row), len(query)) {
		d := &query[w]
		sum += int32(d[0])*int32(int8(word)) + int32(d[1])*int32(int8(word>>8)) + int32(d[2])*int32(int8(word>>16)) + int32(d[3])*(int32(word)>>24)
	}
	c.sums[0] = sum
}
