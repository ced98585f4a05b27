package csv

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Number returns cell j of the current row as a number. Empty cells and the
// usual spellings of a missing value, such as NA, give NaN; infinities are
// returned as such; true and false give 1 and 0.
//
// Unless the dialect sets it, the first cell that shows the decimal mark
// fixes it for the table. Digits may be grouped in threes.
func (r *Reader) Number(j int) (float64, error) {
	if v := r.plain[j]; !math.IsNaN(v) {
		return v, nil
	}
	return r.anyNumber(j)
}

// Numbers sets dst[k] to [Reader.Number] of columns[k]. An error comes with the k at fault.
func (r *Reader) Numbers(dst []float64, columns []int) (k int, err error) {
	dst = dst[:len(columns)]
	for k, j := range columns {
		if dst[k] = r.plain[j]; math.IsNaN(dst[k]) {
			if dst[k], err = r.anyNumber(j); err != nil {
				return k, err
			}
		}
	}
	return 0, nil
}

func (r *Reader) anyNumber(j int) (float64, error) {
	if r.decimal == 0 && bytes.ContainsAny(r.cells[j], ".,") && kindOf(r.cells[j]) == number {
		if err := r.learnDecimal(j); err != nil {
			return 0, err
		}
	}
	cell := r.cells[j]
	if v, n := scanPlain(cell, r.decimal); n == len(cell) && n > 0 { // within quotes or padding
		return v, nil
	}
	if v, ok := parse(cell, cmp.Or(r.decimal, '.')); ok {
		return v, nil
	}
	switch kindOf(cell) {
	case gap:
		return math.NaN(), nil
	case number:
		return 0, fmt.Errorf("%w: %.40q does not use this table's decimal mark, %q; correct it or set the decimal option", ErrAmbiguous, cell, r.decimal)
	}
	if !isText(cell) {
		return 0, errEncoding(fmt.Sprintf("%.40q", cell))
	}
	return 0, fmt.Errorf("%.40q is %w", cell, ErrText)
}

// parse reads any spelling of a number that has the given decimal mark.
func parse(cell []byte, decimal byte) (float64, bool) {
	if len(cell) == 0 || cell[len(cell)-1] == ',' {
		return 0, false
	}
	if decimal == '.' {
		if v, ok := parseFloat(cell); ok {
			return v, true
		}
	}
	switch string(cell) {
	case "true", "True", "TRUE":
		return 1, true
	case "false", "False", "FALSE":
		return 0, true
	}
	var buf [32]byte
	plain, ok := ungroup(buf[:0], cell, decimal)
	if !ok {
		return 0, false
	}
	return parseFloat(plain)
}

// parseFloat is strconv.ParseFloat without Go's own syntax and without NaN.
// Overflow gives an infinity.
func parseFloat(cell []byte) (float64, bool) {
	if bytes.IndexByte(cell, '_') >= 0 || bytes.IndexByte(cell, 'p') >= 0 || bytes.IndexByte(cell, 'P') >= 0 {
		return 0, false
	}
	v, err := strconv.ParseFloat(string(cell), 64)
	return v, (err == nil || errors.Is(err, strconv.ErrRange)) && !math.IsNaN(v)
}

// ungroup appends cell to dst as strconv expects it: with a decimal point, an
// ASCII minus and no marks between groups of digits. It reports false if those
// marks are not where thousands would put them.
func ungroup(dst, cell []byte, decimal byte) ([]byte, bool) {
	const groupMarks = ".,'’\u00a0\u202f"
	run, grouped, whole := 0, false, true // run counts digits since the last group mark
	for _, c := range string(cell) {
		switch {
		case '0' <= c && c <= '9':
			run++
		case c != rune(decimal) && strings.ContainsRune(groupMarks, c):
			if !whole || run == 0 || run > 3 || grouped && run < 3 || !grouped && dst[len(dst)-run] == '0' {
				return nil, false
			}
			run, grouped = 0, true
			continue
		case whole && grouped && run != 3:
			return nil, false
		case c == '−':
			c = '-'
			fallthrough
		default:
			whole = len(dst) == 0 && (c == '-' || c == '+')
		}
		if c == rune(decimal) {
			c = '.'
		}
		dst = utf8.AppendRune(dst, c)
	}
	return dst, !whole || !grouped || run == 3
}

// A cellKind is what a cell holds, whatever the decimal mark turns out to be.
type cellKind int

const (
	gap cellKind = iota
	number
	word
)

func kindOf(cell []byte) cellKind {
	switch string(cell) { // by exact case, since Na is sodium
	case "", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "-nan", "null", "NULL", "None", "?",
		"#DIV/0!", "#NUM!", "#VALUE!", "#REF!", "#NULL!", "#NAME?":
		return gap
	}
	for _, decimal := range [...]byte{'.', ','} {
		if _, ok := parse(cell, decimal); ok {
			return number
		}
	}
	return word
}
