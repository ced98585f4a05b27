package csv

import (
	"bytes"
	"math"
	"unicode/utf8"
)

// separators are those that a table may use, in the order they are tried:
// each is less likely than the next to appear within a cell.
const separators = "\t;,| "

// split returns text's cells, without their padding and quotes. A space as sep
// stands for any run of spaces and tabs. It stops early once it is past MaxColumns.
//
// Package encoding/csv knows neither runs of spaces nor padding after a
// quote, and copies every row.
func split(text []byte, sep byte) [][]byte {
	var c cellList
	c.cut(text, sep, 0)
	return c.cells
}

// A cellList is a row, cut up.
type cellList struct {
	cells [][]byte
	plain []float64 // for each cell, its value if scanPlain took all of it, and otherwise NaN
}

// cut is split, into storage that it reuses.
func (c *cellList) cut(text []byte, sep, decimal byte) {
	if sep == ' ' {
		text = bytes.Trim(text, " \t")
	}
	if decimal == sep { // then only a quoted number has one
		decimal = 0
	}
	cells, plain := c.cells[:0], c.plain[:0]
	for len(cells) <= MaxColumns {
		v, end := scanPlain(text, decimal)
		cell := text[:end]
		if end == 0 || end < len(text) && text[end] != sep {
			v = math.NaN()
			cell, end = firstCell(text, sep)
		}
		cells, plain = append(cells, cell), append(plain, v)
		if end == len(text) {
			break
		}
		if text = text[end+1:]; sep == ' ' {
			text = text[skipPadding(text, 0, 0):]
		}
	}
	c.cells, c.plain = cells, plain
}

// firstCell returns the first cell of text, and the index of the separator after it.
func firstCell(text []byte, sep byte) (cell []byte, end int) {
	if len(text) > 0 && text[0] <= '"' { // a quote, or padding that may hide one
		cell, end = unquote(text, sep)
	}
	if end == 0 {
		for end < len(text) && !separates(text[end], sep) {
			end++
		}
		cell = text[:end]
	}
	if n := len(cell); n > 0 && (mayPad(cell[0]) || mayPad(cell[n-1])) {
		cell = bytes.TrimSpace(cell)
	}
	return cell, end
}

func separates(c, sep byte) bool { return c == sep || c == '\t' && sep == ' ' }

func isPadding(c, sep byte) bool { return (c == ' ' || c == '\t') && !separates(c, sep) }

func mayPad(c byte) bool { return c <= ' ' || c >= utf8.RuneSelf }

// skipPadding returns the first index from i on that holds no space or tab,
// or that holds the separator.
func skipPadding(text []byte, i int, sep byte) int {
	for i < len(text) && isPadding(text[i], sep) {
		i++
	}
	return i
}

// unquote returns the first cell of text and the index of the separator after
// it, or 0 if that cell is not wholly in quotes.
func unquote(text []byte, sep byte) (cell []byte, end int) {
	open := skipPadding(text, 0, sep)
	if open == len(text) || text[open] != '"' {
		return nil, 0
	}
	doubled := false
	for i := open + 1; i < len(text); i++ {
		if text[i] != '"' {
			continue
		}
		if i+1 < len(text) && text[i+1] == '"' {
			doubled = true
			i++
			continue
		}
		if end = skipPadding(text, i+1, sep); end < len(text) && !separates(text[end], sep) {
			break
		}
		if cell = text[open+1 : i]; doubled {
			cell = bytes.ReplaceAll(cell, []byte(`""`), []byte(`"`))
		}
		return cell, end
	}
	return nil, 0
}

// fitsWidth reports whether there are that many cells, and any more are empty.
func fitsWidth(cells [][]byte, width int) bool {
	return len(cells) >= width && usedWidth(cells) <= width
}

// usedWidth returns the number of cells up to the last that is not empty.
func usedWidth(cells [][]byte) int {
	n := len(cells)
	for n > 0 && len(cells[n-1]) == 0 {
		n--
	}
	return n
}
