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
	// Slacks are found from the last panel's, since no register is free to follow them.
	lastSlacks unsafe.Pointer
	slackStep  int
	queries    [MaxFilterQueries]filterQuery
}

type filterQuery struct {
	code                unsafe.Pointer
	start               int32 // of each dot product, which cancels the rows' bias
	factor, norm, reach float32
}

// Filter compares the queries with the rows from lo up to hi. It sets the words
// of flags that cover those rows.
func (c *Codes) Filter(hits *Hits, queries []FilterQuery, lo, hi int) {
	if lo < 0 || lo%FilterStep != 0 || hi <= lo || hi > c.rows || hi-lo > FilterRows || c.panelShift != c.form.panelShift {
		panic(outOfBounds)
	}
	if len(queries) == 0 || len(queries) > c.form.queries {
		panic(wrongShape)
	}
	var call filterCall
	call.panel, call.squares, call.flags = unsafe.Pointer(&c.data[lo*(c.words+terms)]), unsafe.Pointer(&hits.Squares), unsafe.Pointer(&hits.Flags)
	call.panels, call.words, call.count = (hi-lo-1)>>c.form.panelShift+1, c.words, len(queries)
	call.lastSlacks, call.slackStep = unsafe.Pointer(&c.slacks[lo+(call.panels-1)<<c.form.panelShift]), -4<<c.form.panelShift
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
	call.squares, call.slacks, call.flags = unsafe.Pointer(&hits.Squares[i]), unsafe.Pointer(&c.slacks[0]), unsafe.Pointer(&hits.Flags[i])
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
		left, last := c.panels, c.lastSlacks
		c.panels = max(1, callWords/panelWords)
		c.lastSlacks = unsafe.Add(last, (left-c.panels)*c.slackStep)
		c.dispatch(form)
		rows := c.panels << form.panelShift
		c.panel, c.squares, c.flags = unsafe.Add(c.panel, 4*c.panels*panelWords), unsafe.Add(c.squares, 4*rows), unsafe.Add(c.flags, rows/8)
		c.panels, c.lastSlacks = left-c.panels, last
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
			slacks := (*[panelRows]float32)(unsafe.Add(c.lastSlacks, (c.panels-1-p)*c.slackStep))
			var dots [panelRows]int32
			for w, d := range code {
				d0, d1, d2, d3 := int32(d[0]), int32(d[1]), int32(d[2]), int32(d[3])
				for r, word := range &panel[w] {
					dots[r] += d0*int32(int8(word)) + d1*int32(int8(word>>8)) + d2*int32(int8(word>>16)) + d3*(int32(word)>>24)
				}
			}
			for r, dot := range dots {
				term := func(t int) float32 { return math.Float32frombits(panel[c.words+t][r]) }
				square, bound, j := float32(dot)*term(scaleTerm)*q.factor+(term(normTerm)+q.norm), slacks[r]+q.reach, p*panelRows+r
				if squares[i][j] = square; square <= bound*bound {
					flags[i][j/FilterStep] |= 1 << (j % FilterStep)
				}
			}
		}
	}
}
