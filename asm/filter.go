// For a row x and a query q, rounded to x̃ = s·c and q̃ = t·d, the filter finds
//
//	‖x̃ − q̃‖² = ‖x̃‖² + ‖q̃‖² − 2st(c·d)
//
// and flags the row if that is at most (radius + slack(q) + slack(x))². By the
// triangle inequality, every row within the radius of the query is flagged.

package asm

import (
	"math"
	"unsafe"
)

// A filterForm is one of the filter's kernels.
type filterForm struct {
	queries    int     // at once
	panelShift uint    // a panel has 1<<panelShift rows
	rowBias    int32   // added to the rows' bytes, since x86 wants one side unsigned
	queryRange float32 // of a query's bytes, so that no sum of 16 bits overflows
}

var (
	goFilter   = filterForm{queries: 4, panelShift: 4, queryRange: 127}
	avx2Filter = filterForm{queries: 4, panelShift: 4, rowBias: 128, queryRange: 64}
	vnniFilter = filterForm{queries: 6, panelShift: 6, rowBias: 128, queryRange: 127}
	neonFilter = filterForm{queries: 4, panelShift: 4, queryRange: 127}
	sdotFilter = filterForm{queries: 6, panelShift: 4, queryRange: 127}
)

// dotsBytes says whether the CPU has VNNI or SDOT. It changes only in this package's tests.
var dotsBytes = hasByteDot()

func activeFilter() *filterForm {
	switch {
	case active == Go:
		return &goFilter
	case active == NEON && dotsBytes:
		return &sdotFilter
	case active == NEON:
		return &neonFilter
	case active == AVX512 && dotsBytes:
		return &vnniFilter
	}
	return &avx2Filter
}

const (
	// FilterRows is the most rows that one call of Filter takes.
	FilterRows = 4096
	// FilterStep divides the number of the first, and is the rows in a word of flags.
	FilterStep = 64
	// MaxFilterQueries is the most that FilterQueries returns.
	MaxFilterQueries = 6
)

// FilterQueries returns the most queries that one call of Filter takes.
func FilterQueries() int { return activeFilter().queries }

// Codes holds rounded rows in panels, whose layout depends on the CPU. A panel
// has a word of four bytes from each of its rows, then the next, and so on; and
// after those each row's scale, norm and slack.
type Codes struct {
	form        *filterForm
	rows, words int
	data        []uint32
	firstSlacks []float32 // those of the first FilterRows rows again, side by side
}

// The terms that follow a row's words.
const (
	scaleTerm = iota
	normTerm
	slackTerm
	terms
)

// NewCodes returns room for rows of the given width.
func NewCodes(rows, width int) *Codes {
	if rows < 0 || width < 1 || width > MaxCodeWidth {
		panic(wrongShape)
	}
	const line = 64 / 4
	c := &Codes{form: activeFilter(), rows: rows, words: (width + 3) / 4}
	padded := (rows + FilterStep - 1) &^ (FilterStep - 1)
	size := padded * (c.words + terms)
	c.firstSlacks = make([]float32, min(padded, FilterRows))
	data := make([]uint32, size+line-1)
	c.data = data[-uintptr(unsafe.Pointer(&data[0]))/4%line:][:size]
	return c
}

// at returns the place of a row's ith word or term.
func (c *Codes) at(row, i int) int {
	shift := c.form.panelShift & 7
	return (row>>shift*(c.words+terms)+i)<<shift + row&(1<<shift-1)
}

// Set stores a row. Different rows may be set at once.
func (c *Codes) Set(row int, code *Code) {
	if uint(row) >= uint(c.rows) || len(code.bytes) != 4*c.words {
		panic(wrongShape)
	}
	bias, step := uint32(c.form.rowBias)*0x01010101, 1<<c.form.panelShift
	data, at := c.data, c.at(row, 0)
	for b := code.bytes; len(b) >= 4; b = b[4:] {
		data[at] = bias ^ (uint32(uint8(b[0])) | uint32(uint8(b[1]))<<8 | uint32(uint8(b[2]))<<16 | uint32(uint8(b[3]))<<24)
		at += step
	}
	data[at+scaleTerm*step] = math.Float32bits(code.scale)
	data[at+normTerm*step] = math.Float32bits(code.norm)
	slack := code.Slack * (1 + margin)
	if data[at+slackTerm*step] = math.Float32bits(slack); row < FilterRows {
		c.firstSlacks[row] = slack
	}
}

// Slack returns at least the slack of a row's code.
func (c *Codes) Slack(row int) float32 {
	return math.Float32frombits(c.data[c.at(row, c.words+slackTerm)])
}

// A FilterQuery asks for the rows within a radius of a rounded query.
type FilterQuery struct {
	Code   *Code
	Radius float32
}

func (q FilterQuery) reach() float32 { return (q.Radius + q.Code.Slack) * (1 + margin) }

// Hits holds Filter's result for query i and row lo+j.
type Hits struct {
	// Squares[i][j] is at most the squared distance between the two codes, and
	// short of it by under 2⁻¹⁹ of their squared norms.
	Squares [MaxFilterQueries][FilterRows]float32
	// Bit j%64 of Flags[i][j/64] is set if the row may be within the radius.
	Flags [MaxFilterQueries][FilterRows / FilterStep]uint64
}

type filterCall struct {
	panel, squares, flags unsafe.Pointer
	panels, words, count  int
	queries               [MaxFilterQueries]filterQuery
}

type filterQuery struct {
	code                unsafe.Pointer
	start               int32 // of each dot product, which cancels the rows' bias
	factor, norm, reach float32
}

// Filter compares the queries with the rows from lo up to hi. It sets the words
// of flags that cover those rows.
func (c *Codes) Filter(hits *Hits, queries []FilterQuery, lo, hi int) {
	if lo < 0 || lo%FilterStep != 0 || hi <= lo || hi > c.rows || hi-lo > FilterRows {
		panic(outOfBounds)
	}
	if len(queries) == 0 || len(queries) > c.form.queries {
		panic(wrongShape)
	}
	var call filterCall
	call.panel, call.squares, call.flags = unsafe.Pointer(&c.data[c.at(lo, 0)]), unsafe.Pointer(&hits.Squares), unsafe.Pointer(&hits.Flags)
	call.panels, call.words, call.count = (hi-lo-1)>>c.form.panelShift+1, c.words, len(queries)
	// A kernel may round the count up, so the last query fills the rest.
	for i := range c.form.queries {
		from, to := &queries[min(i, len(queries)-1)], &call.queries[i]
		code := from.Code
		if len(code.bytes) != 4*c.words {
			panic(wrongShape)
		}
		to.code, to.start = unsafe.Pointer(&code.bytes[0]), -c.form.rowBias*code.sum
		to.factor, to.norm, to.reach = -2*code.scale, code.norm, from.reach()
	}
	call.run(c.form)
	for i := range queries {
		hits.trimFlags(i, hi-lo)
	}
}

func (h *Hits) trimFlags(i, rows int) {
	if ragged := rows % FilterStep; ragged > 0 {
		h.Flags[i][rows/FilterStep] &= 1<<ragged - 1
	}
}

type flagCall struct {
	squares, slacks, flags unsafe.Pointer
	blocks                 int
	reach                  float32
}

// Reflag sets query i's flags for another radius, after a call of Filter from row 0 up to hi.
func (c *Codes) Reflag(hits *Hits, i int, query FilterQuery, hi int) {
	if hi < 1 || hi > min(c.rows, FilterRows) {
		panic(outOfBounds)
	}
	var call flagCall
	call.squares, call.slacks, call.flags = unsafe.Pointer(&hits.Squares[i]), unsafe.Pointer(&c.firstSlacks[0]), unsafe.Pointer(&hits.Flags[i])
	call.blocks, call.reach = (hi+BlockRows-1)/BlockRows, query.reach()
	call.dispatch()
	hits.trimFlags(i, hi)
}

func flagGo(c *flagCall) {
	rows := c.blocks * BlockRows
	slacks, flags := unsafe.Slice((*float32)(c.slacks), rows), unsafe.Slice((*uint64)(c.flags), (c.blocks+1)/2)
	clear(flags)
	for j, square := range unsafe.Slice((*float32)(c.squares), rows) {
		if bound := slacks[j] + c.reach; square <= bound*bound {
			flags[j/FilterStep] |= 1 << (j % FilterStep)
		}
	}
}

// run cuts the call into whole panels. Go can be interrupted anywhere.
func (c *filterCall) run(form *filterForm) {
	panelWords := (c.words + terms) << form.panelShift
	for form != &goFilter && c.panels > 1 && c.panels*panelWords > callWords {
		left := c.panels
		c.panels = max(1, callWords/panelWords)
		c.dispatch(form)
		rows := c.panels << form.panelShift
		c.panel, c.squares, c.flags = unsafe.Add(c.panel, 4*c.panels*panelWords), unsafe.Add(c.squares, 4*rows), unsafe.Add(c.flags, rows/8)
		c.panels = left - c.panels
	}
	c.dispatch(form)
}

func filterGo(c *filterCall) {
	const panelRows = 16
	squares := (*[MaxFilterQueries][FilterRows]float32)(c.squares)
	flags := (*[MaxFilterQueries][FilterRows / FilterStep]uint64)(c.flags)
	all := unsafe.Slice((*[panelRows]uint32)(c.panel), c.panels*(c.words+terms))
	for i, q := range c.queries[:c.count] {
		clear(flags[i][:(c.panels*panelRows+FilterStep-1)/FilterStep])
		code := unsafe.Slice((*[4]int8)(q.code), c.words)
		for p := range c.panels {
			panel := all[p*(c.words+terms):]
			var dots [panelRows]int32
			for w, d := range code {
				d0, d1, d2, d3 := int32(d[0]), int32(d[1]), int32(d[2]), int32(d[3])
				for r, word := range &panel[w] {
					dots[r] += d0*int32(int8(word)) + d1*int32(int8(word>>8)) + d2*int32(int8(word>>16)) + d3*(int32(word)>>24)
				}
			}
			for r, dot := range dots {
				term := func(t int) float32 { return math.Float32frombits(panel[c.words+t][r]) }
				square, bound, j := float32(dot)*term(scaleTerm)*q.factor+(term(normTerm)+q.norm), term(slackTerm)+q.reach, p*panelRows+r
				if squares[i][j] = square; square <= bound*bound {
					flags[i][j/FilterStep] |= 1 << (j % FilterStep)
				}
			}
		}
	}
}
