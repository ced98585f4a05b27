package csv

import (
	"bytes"
	"io"
)

// ExpectGaps is for a table that may have gaps, before the first call of Next.
// If it has no header and its first row ends in separators, which are otherwise
// ignored, ExpectGaps reads ahead to see whether other rows have values there.
func (r *Reader) ExpectGaps() error {
	if r.spare == 0 {
		return nil
	}
	most := r.width + r.spare
	r.spare = 0
	return r.lookAhead(func(row [][]byte) bool {
		r.width = max(r.width, min(usedWidth(row), most))
		r.src.width = r.width
		return r.width == most
	})
}

// ExpectStream is for text that arrives slowly, in which a stray quote would hold back
// rows for days. A quoted cell that takes in 100 lines like the table's rows is then an error.
func (r *Reader) ExpectStream() { r.src.live = true }

// lookAhead shows the coming rows to settles, until it reports true or has seen
// as many as a survey would. They are still to be delivered.
func (r *Reader) lookAhead(settles func(row [][]byte) bool) error {
	r.row.text = bytes.Clone(r.row.text) // the scanner is about to reuse its bytes
	r.cut(r.row.text, r.separator, r.decimal)
	for i, size := 0, 0; i < maxSurveyRows && size < maxSurveyBytes; i++ {
		if i == len(r.pending) {
			var rec record
			if err := r.src.next(&rec); err == io.EOF {
				break
			} else if err != nil {
				return err
			}
			rec.text = bytes.Clone(rec.text)
			r.pending = append(r.pending, rec)
		}
		if size += len(r.pending[i].text); settles(split(r.pending[i].text, r.separator)) {
			break
		}
	}
	return nil
}
