package csv

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/bits"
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
	cell := r.cells[j]
	if v, ok := parsePlain(cell, r.decimal); ok {
		return v, nil
	}
	if r.decimal == 0 && kindOf(cell) == number && bytes.ContainsAny(cell, ".,") {
		if err := r.learnDecimal(cell); err != nil {
			return 0, err
		}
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
	return 0, fmt.Errorf("%.40q is %w", cell, ErrText)
}

// learnDecimal fixes the decimal mark from cell or, if that reads both ways
// like 1,234, from the rest of its row or from the separator.
func (r *Reader) learnDecimal(cell []byte) error {
	for _, witness := range append([][]byte{cell}, r.cells...) {
		_, point := parse(witness, '.')
		_, comma := parse(witness, ',')
		if point && !comma {
			r.decimal = '.'
			return nil
		} else if comma && !point {
			r.decimal = ','
			return nil
		}
	}
	switch {
	case bytes.Contains(cell, []byte(".")):
		r.decimal = '.'
	case r.separator == ';': // the very reason for semicolons
		r.decimal = ','
	default:
		return fmt.Errorf("%w: the comma in %.40q may mark decimals or thousands; set the decimal option", ErrAmbiguous, cell)
	}
	return nil
}

// parsePlain is the fast path, for cells like -12.5 with up to 19 digits. It
// gives the same bits as strconv.ParseFloat.
func parsePlain(cell []byte, decimal byte) (v float64, ok bool) {
	negative := len(cell) > 0 && cell[0] == '-'
	if negative {
		cell = cell[1:]
	}
	var digits uint64
	places := 0
	for i, c := range cell {
		switch {
		case c-'0' <= 9 && digits < 1e18:
			digits = 10*digits + uint64(c-'0')
		case c == decimal && c != 0 && places == 0 && i < len(cell)-1:
			places = len(cell) - 1 - i
		default:
			return 0, false
		}
	}
	switch {
	case len(cell) == 0 || places > 19:
		return 0, false
	case places == 0:
		v = float64(digits)
	case digits <= 1<<53: // both operands are exact, so there is one rounding
		v = float64(digits) / math.Pow10(places)
	default:
		v = divide(digits, uint64(math.Pow10(places)))
	}
	if negative {
		v = -v
	}
	return v, true
}

// divide returns a/b, correctly rounded. Neither may be 0.
func divide(a, b uint64) float64 {
	aShift, bShift := bits.LeadingZeros64(a), bits.LeadingZeros64(b)
	a, b = a<<aShift, b<<bShift
	quotient, remainder := bits.Div64(a>>1, a<<63, b)
	// The quotient has 63 bits or more; its last can stand for the remainder.
	return math.Ldexp(float64(quotient|min(remainder, 1)), bShift-aShift-63)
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
	case "", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "-nan", "null", "NULL", "None", "?":
		return gap
	}
	for _, decimal := range [...]byte{'.', ','} {
		if _, ok := parse(cell, decimal); ok {
			return number
		}
	}
	return word
}
