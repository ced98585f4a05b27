package csv

// This file tells a quote that joins lines from a stray one.

import (
	"bytes"
	"strings"
)

// endsInQuotes reports whether a quoted cell is open at the end of line. A
// quote opens one only where a cell could start, so 5" is plain text.
func (s *recordScanner) endsInQuotes(line []byte, open bool) bool {
	for i := 0; ; i++ {
		n := bytes.IndexByte(line[i:], '"')
		if n < 0 {
			return open
		}
		i += n
		switch {
		case !open:
			open = s.startsCell(line[:i])
		case i+1 < len(line) && line[i+1] == '"':
			i++
		default:
			open = false
		}
	}
}

// startsCell reports whether a cell could start after the given part of a line.
func (s *recordScanner) startsCell(before []byte) bool {
	n := len(before)
	if s.separator == 0 {
		return n == 0 || strings.IndexByte(separators, before[n-1]) >= 0
	}
	for n > 0 && isPadding(before[n-1], s.separator) {
		n--
	}
	return n == 0 || separates(before[n-1], s.separator)
}

// looksLikeRow reports whether a line has the table's width, and a number.
func (s *recordScanner) looksLikeRow(line []byte) bool {
	if s.width == 0 {
		return false
	}
	cells := split(line, s.separator)
	numbers, _ := tally(cells)
	return numbers > 0 && fitsWidth(cells, s.width)
}
