package csv

import (
	"bytes"
	"fmt"
	"slices"
)

// Notes tells, in sentences for the user, what has been skipped or assumed so far.
func (r *Reader) Notes() []string {
	notes := slices.Clip(r.notes)
	for _, note := range [...]string{r.assumption, r.longQuote} {
		if note != "" {
			notes = append(notes, note)
		}
	}
	if r.emptyRows > 0 {
		notes = append(notes, fmt.Sprintf("skipped empty rows within the table: %d", r.emptyRows))
	}
	return notes
}

// noteLongQuote points out a cell whose lines each have a row's worth of
// separators, since two stray quotes would swallow the rows between them.
func (r *Reader) noteLongQuote() {
	if row := r.row; r.longQuote == "" && bytes.Count(row.text, []byte{r.separator}) >= (row.more+1)*(r.width-1) {
		r.longQuote = fmt.Sprintf("read lines %d to %d as one row, because of the quotes on them", row.line, row.line+row.more)
	}
}
