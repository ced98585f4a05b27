package csv

import (
	"bytes"
	"cmp"
	"fmt"
)

// learnDecimal fixes the decimal mark from cell j. If that reads both ways, like
// 1,234, it turns to the rest of the row, to custom, and then to the rows below.
func (r *Reader) learnDecimal(j int) error {
	cell := string(r.cells[j])
	if r.decimal = cmp.Or(shownMark(r.cells[j:j+1]), shownMark(r.cells)); r.decimal != 0 {
		return nil
	}
	mark := r.cells[j][bytes.IndexAny(r.cells[j], ".,")]
	if r.separator == ';' {
		// Decimal commas are the reason for semicolons, but points are met with too.
		r.assumption = fmt.Sprintf("took the %q in %.40q, on line %d, for a decimal mark; if it marks thousands, set the decimal option", mark, cell, r.row.line)
	}
	if mark == '.' || r.separator == ';' {
		r.decimal = mark
		return nil
	}
	if err := r.lookAhead(func(row [][]byte) bool { r.decimal = shownMark(row); return r.decimal != 0 }); err != nil || r.decimal != 0 {
		return err
	}
	return fmt.Errorf("%w: the comma in %.40q may mark decimals or thousands; set the decimal option", ErrAmbiguous, cell)
}

// confirmDecimal withdraws the note of an assumed mark if an early row bears it out.
func (r *Reader) confirmDecimal() {
	if r.row.line-r.firstLine < maxSurveyRows && shownMark(r.cells) == r.decimal {
		r.assumption = ""
	}
}

// shownMark returns the decimal mark of the first cell that can have only one, or 0.
func shownMark(cells [][]byte) byte {
	for _, cell := range cells {
		_, point := parse(cell, '.')
		_, comma := parse(cell, ',')
		if point && !comma {
			return '.'
		} else if comma && !point {
			return ','
		}
	}
	return 0
}
