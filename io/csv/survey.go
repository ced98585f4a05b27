package csv

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"
)

// The search for a table's first numbers gives up after this much text.
const (
	maxSurveyRows  = 100
	maxSurveyBytes = MaxRowBytes
)

// A survey finds where a table starts, its separator, and whether it has a
// header. It stops at the first row that is surely data, so a live stream is
// not kept waiting, and its verdict never depends on how the bytes arrived.
type survey struct {
	Dialect
	rows  []record // those read that are not empty
	start int      // the index in rows of the table's first row
}

func runSurvey(src *recordScanner, d Dialect) (*survey, error) {
	s := &survey{Dialect: d}
	for size, empty := 0, 0; len(s.rows) < maxSurveyRows && size < maxSurveyBytes; {
		var rec record
		if err := src.next(&rec); err == io.EOF {
			break
		} else if err != nil {
			return nil, err
		}
		if bytes.IndexByte(rec.text, 0) >= 0 {
			return nil, errEncoding(fmt.Sprint("line ", rec.line))
		}
		if len(trimEmpty(rec.text)) == 0 || s.takeSeparatorLine(rec) {
			empty++
			continue
		}
		rec.text, rec.emptyAbove, empty = bytes.Clone(rec.text), empty, 0
		s.rows = append(s.rows, rec)
		size += len(rec.text)
		if sep, ok := s.dataSeparator(); ok {
			s.Separator = sep
			s.findStart()
			return s, s.findHeader()
		}
	}
	if len(s.rows) > 0 {
		s.guess()
	}
	return s, nil
}

// takeSeparatorLine obeys Excel's "sep=;".
func (s *survey) takeSeparatorLine(rec record) bool {
	sep, ok := bytes.CutPrefix(rec.text, []byte("sep="))
	if !ok || len(s.rows) > 0 || len(sep) != 1 || !bytes.ContainsAny(sep, separators) {
		return false
	}
	s.Separator = cmp.Or(s.Separator, sep[0])
	return true
}

// candidates returns the separators to try, and the one for a lone column.
func (s *survey) candidates() (all []byte, lone byte) {
	switch {
	case s.Separator != 0:
		return []byte{s.Separator}, s.Separator
	case s.Decimal == ',':
		return []byte("\t;| ,"), ';'
	}
	return []byte(separators), ','
}

// dataSeparator reports whether the last row read is surely data, and if so
// under which separator. It is if it has a number and lines up with the row
// above, or has nothing but numbers and times.
func (s *survey) dataSeparator() (byte, bool) {
	last := len(s.rows) - 1
	if isComment(s.rows[last]) {
		return 0, false
	}
	all, lone := s.candidates()
	for _, sep := range all {
		row := s.cells(last, sep)
		numbers, words := tally(row)
		lined := last > 0 && linesUp(s.cells(last-1, sep), row) || last == 0 && s.Header == HeaderNo && sep != ' '
		if len(row) > 1 && lined && (numbers > 0 || words == 0) {
			return sep, true
		}
	}
	if last == 0 && s.Header == HeaderYes {
		return 0, false
	}
	if _, ok := parse(bytes.TrimSpace(s.rows[last].text), ','); ok && s.Decimal == ',' {
		return lone, true
	}
	for _, sep := range all {
		row := s.cells(last, sep)
		if numbers, words := tally(row); len(row) > 1 && (words == 0 || last == 0 && numbers > 0 && words == times(row)) {
			return sep, true
		}
	}
	_, words := tally(s.cells(last, lone))
	return lone, words == 0
}

// findStart takes into the table every row above its first sure row of data
// that cannot safely be called a title. If one does not belong, reading fails
// on it, which is better than losing it.
func (s *survey) findStart() {
	last := len(s.rows) - 1
	switch {
	case last == 0 || s.Skip > 0:
		return
	case s.Header == HeaderNo:
		s.start = slices.IndexFunc(s.rows, func(rec record) bool { return !isComment(rec) })
		return
	}
	data := s.cells(last, s.Separator)
	stacked := func(i int) bool { // row i could be a header, with the next as a second
		cells := s.cells(i, s.Separator)
		return s.touchesNext(i) && linesUp(cells, data) && 2*filled(cells) > usedWidth(data)
	}
	s.start = last - 1
	for s.start > 0 && !isComment(s.rows[s.start-1]) {
		stray := s.hasNumbers(s.start-1) && s.hasNumbers(s.start) && s.Header != HeaderYes
		if !stray && !stacked(s.start-1) {
			break
		}
		s.start--
	}
	if s.start == last-1 && !linesUp(s.cells(s.start, s.Separator), data) && s.isTitle(s.start) {
		s.start = last
	}
}

// isTitle reports whether row i, which does not line up with the data below
// it, is a title and not a header or data of the wrong width.
func (s *survey) isTitle(i int) bool {
	// "temp" above "1,5" may well be one column with a decimal comma.
	_, oneNumber := parse(bytes.TrimSpace(s.rows[i+1].text), ',')
	return isComment(s.rows[i]) ||
		filled(s.cells(i, s.Separator)) == 1 && !s.hasNumbers(i) && !oneNumber ||
		s.Separator == ' ' && !s.touchesNext(i)
}

func (s *survey) touchesNext(i int) bool { return s.rows[i+1].emptyAbove == 0 }

func (s *survey) hasNumbers(i int) bool {
	numbers, _ := tally(s.cells(i, s.Separator))
	return numbers > 0
}

// findHeader decides whether the table's first row is names, by what it holds
// in the columns that are numeric below.
func (s *survey) findHeader() error {
	if s.Header != HeaderAuto {
		return nil
	}
	first, data := s.cells(s.start, s.Separator), s.cells(len(s.rows)-1, s.Separator)
	var above [][]byte
	for j, cell := range first {
		if j >= len(data) || kindOf(data[j]) != word {
			above = append(above, cell)
		}
	}
	numbers, words := tally(above)
	counts, line := countsColumns(first), s.rows[s.start].line
	switch {
	case s.Units, words > 0 && (numbers == 0 || counts), counts && len(first[0]) == 0:
		s.Header = HeaderYes
	case words > 0:
		return fmt.Errorf("%w: line %d has both text and numbers above columns of numbers; set the header option to say whether it names them, or the skip option if the table starts later", ErrAmbiguous, line)
	case counts && numbers > 3:
		return fmt.Errorf("%w: line %d counts 0, 1, 2, …, like the column names that pandas writes; set the header option to say whether it is data", ErrAmbiguous, line)
	default:
		s.Header = HeaderNo
	}
	return nil
}

// guess settles a table in which no row was surely data: a lone header, a
// lone row with a label, or nothing but text.
func (s *survey) guess() {
	all, lone := s.candidates()
	i := slices.IndexFunc(all, func(sep byte) bool {
		row := s.cells(len(s.rows)-1, sep)
		numbers, _ := tally(row)
		return len(row) > 1 && (sep != ' ' || numbers > 0)
	})
	if s.Separator = lone; i >= 0 {
		s.Separator = all[i]
	}
	if s.hasNumbers(0) {
		s.Header = cmp.Or(s.Header, HeaderNo)
	}
	s.Header = cmp.Or(s.Header, HeaderYes)
}

// cells splits row i. The names may be a comment, as numpy.savetxt writes them.
func (s *survey) cells(i int, sep byte) [][]byte {
	return split(bytes.TrimPrefix(s.rows[i].text, []byte("# ")), sep)
}

func isComment(rec record) bool { return bytes.HasPrefix(rec.text, []byte("# ")) }

// linesUp reports whether two rows can belong to one table: they have the
// same width, give or take empty cells at the end, and the upper one is not
// just a title that a spreadsheet has padded.
func linesUp(upper, lower [][]byte) bool {
	width := max(usedWidth(upper), usedWidth(lower))
	numbers, _ := tally(upper)
	return min(len(upper), len(lower)) >= width && (numbers > 0 || filled(upper) > 1 || width <= 2)
}

// countsColumns reports whether the numbers in row are 0, 1, 2 and so on.
func countsColumns(row [][]byte) bool {
	n := 0
	for _, cell := range row {
		if kindOf(cell) == number {
			if string(cell) != strconv.Itoa(n) {
				return false
			}
			n++
		}
	}
	return n > 1
}

func tally(row [][]byte) (numbers, words int) {
	for _, cell := range row {
		switch kindOf(cell) {
		case number:
			numbers++
		case word:
			words++
		}
	}
	return numbers, words
}

// times counts the cells that hold an ISO 8601 date or time.
func times(row [][]byte) (n int) {
	layouts := []string{time.RFC3339, "2006-01-02T15:04:05", time.DateTime, time.DateOnly, time.TimeOnly}
	for _, cell := range row {
		if slices.ContainsFunc(layouts, func(layout string) bool { _, err := time.Parse(layout, string(cell)); return err == nil }) {
			n++
		}
	}
	return n
}

func filled(row [][]byte) (n int) {
	for _, cell := range row {
		n += min(len(cell), 1)
	}
	return n
}
