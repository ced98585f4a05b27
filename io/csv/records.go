package csv

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

// A record is one row's text: a line, or several if a quoted cell spans them.
type record struct {
	text []byte
	line int // where it starts, from 1
	more int // the further lines that it takes

	emptyAbove int // the empty rows just above it that the survey consumed
}

// A recordScanner cuts text into records without knowing the separator. Lines
// end in LF, CRLF or CR, and each is delivered as soon as its end arrives.
type recordScanner struct {
	lines    *bufio.Scanner
	line     int
	ending   byte   // of the last line, so probably of the next
	searched int    // bytes of the coming line known to hold no ending
	unread   []byte // what has arrived beyond the last line
	joined   []byte
}

func newRecordScanner(src io.Reader) *recordScanner {
	s := &recordScanner{lines: bufio.NewScanner(src), ending: '\n'}
	s.lines.Buffer(make([]byte, 64<<10), MaxRowBytes)
	s.lines.Split(s.splitLine)
	return s
}

func (s *recordScanner) splitLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
	start := 0
	if s.ending == '\r' && len(data) > 0 && data[0] == '\n' {
		start = 1
	}
	end := len(data)
	from := max(start, s.searched)
	for _, ending := range [...]byte{s.ending, '\r' + '\n' - s.ending} {
		if i := bytes.IndexByte(data[from:end], ending); i >= 0 {
			end = from + i
		}
	}
	switch {
	case end < len(data):
		s.ending, s.searched, s.unread = data[end], 0, data[end+1:]
		return end + 1, data[start:end], nil
	case !atEOF:
		s.searched = end
		return 0, nil, nil
	}
	s.searched, s.unread = 0, nil
	if end == start {
		return end, nil, nil
	}
	return end, data[start:], nil
}

func (s *recordScanner) nextLine() ([]byte, error) {
	ok := s.lines.Scan()
	s.line++
	switch err := s.lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, fmt.Errorf("%w: line %d is longer than %d MiB", ErrLimit, s.line, MaxRowBytes>>20)
	case err != nil:
		return nil, err
	case !ok:
		return nil, io.EOF
	case s.line == 1:
		return bytes.TrimPrefix(s.lines.Bytes(), []byte("\ufeff")), nil
	}
	return s.lines.Bytes(), nil
}

// next returns the next record, which is valid until the following call.
func (s *recordScanner) next() (record, error) {
	text, err := s.nextLine()
	rec := record{text: text, line: s.line}
	if err != nil || !endsInQuotes(text, false) {
		return rec, err
	}
	s.joined = append(s.joined[:0], text...)
	for open := true; open; open = endsInQuotes(text, true) {
		text, err = s.nextLine()
		if err == io.EOF || len(s.joined) > MaxRowBytes {
			return rec, fmt.Errorf("%w: line %d opens a quote that is never closed", ErrFormat, rec.line)
		} else if err != nil {
			return rec, err
		}
		s.joined = append(append(s.joined, '\n'), text...)
	}
	rec.text, rec.more = s.joined, s.line-rec.line
	return rec, nil
}

// endsInQuotes reports whether a quoted cell is open at the end of line. A
// quote opens one only where a cell could start, so 5" is plain text.
func endsInQuotes(line []byte, open bool) bool {
	for i := 0; ; i++ {
		n := bytes.IndexByte(line[i:], '"')
		if n < 0 {
			return open
		}
		i += n
		switch {
		case !open:
			open = i == 0 || strings.IndexByte(separators, line[i-1]) >= 0
		case i+1 < len(line) && line[i+1] == '"':
			i++
		default:
			open = false
		}
	}
}

// ready reports whether a whole record that is not empty has surely arrived.
func (s *recordScanner) ready() bool {
	content := len(s.unread) - len(trimEmpty(s.unread))
	start := bytes.LastIndexAny(s.unread[:content], "\r\n") + 1
	end := bytes.IndexAny(s.unread[content:], "\r\n")
	return end >= 0 && !endsInQuotes(s.unread[start:content+end], false)
}

// trimEmpty drops leading bytes that cannot be the content of a cell.
func trimEmpty(text []byte) []byte { return bytes.TrimLeft(text, separators+"\"\r\n") }

// isText reports whether b is UTF-8. Zeros are, but come only of UTF-16 or of a binary file.
func isText(b []byte) bool { return utf8.Valid(b) && bytes.IndexByte(b, 0) < 0 }

func errEncoding(what string) error {
	return fmt.Errorf("%w: %s is not UTF-8 text; save the table as CSV in UTF-8", ErrFormat, what)
}
