package csv

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"
)

// A record is one row's text: a line, or several if a quoted cell spans them.
type record struct {
	text []byte
	line int // where it starts, from 1
	more int // the further lines that it takes

	emptyAbove int // the empty rows just above it that the survey consumed
}

// A recordScanner cuts text into records. Lines end in LF, CRLF or CR, and each
// is delivered as soon as its end arrives.
type recordScanner struct {
	blocks   *bufio.Scanner // of all the whole lines that have arrived
	searched int            // bytes of the coming block known to hold no ending

	unread    []byte // the rest of the block
	hasQuotes bool   // in the block
	hasCRs    bool
	splitCRLF bool // the block ends in a CR, whose LF may start the next
	ending    byte // of the last line, so probably of the next
	line      int
	joined    []byte
	live      bool // so that MaxRowBytes is too long to wait for a closing quote

	// These are 0 until the table is found.
	separator byte
	width     int
}

func newRecordScanner(src io.Reader) *recordScanner {
	s := &recordScanner{blocks: bufio.NewScanner(src), ending: '\n'}
	s.blocks.Buffer(make([]byte, 64<<10), MaxRowBytes)
	s.blocks.Split(s.splitBlock)
	return s
}

func (s *recordScanner) splitBlock(data []byte, atEOF bool) (advance int, block []byte, err error) {
	if last := bytes.LastIndexAny(data[s.searched:], "\r\n"); last >= 0 {
		advance = s.searched + last + 1
	} else if atEOF {
		advance = len(data)
	}
	if s.searched = len(data) - advance; advance == 0 {
		return 0, nil, nil
	}
	return advance, data[:advance], nil
}

// nextBlock waits for at least one more line.
func (s *recordScanner) nextBlock() error {
	for len(s.unread) == 0 {
		ok := s.blocks.Scan()
		s.unread = s.blocks.Bytes()
		switch err := s.blocks.Err(); {
		case errors.Is(err, bufio.ErrTooLong):
			return fmt.Errorf("%w: line %d is longer than %d MiB", ErrLimit, s.line+1, MaxRowBytes>>20)
		case err != nil && !(ok && isEnding(s.unread[len(s.unread)-1])): // a line that an error cut off is no row
			s.unread = nil
			return err
		case !ok:
			return io.EOF
		case s.line == 0:
			s.unread = bytes.TrimPrefix(s.unread, []byte("\ufeff"))
		case s.splitCRLF:
			s.unread = bytes.TrimPrefix(s.unread, []byte("\n"))
		}
		s.splitCRLF = bytes.HasSuffix(s.unread, []byte("\r"))
	}
	s.hasQuotes, s.hasCRs = bytes.IndexByte(s.unread, '"') >= 0, bytes.IndexByte(s.unread, '\r') >= 0
	return nil
}

func isEnding(c byte) bool { return c == '\r' || c == '\n' }

func (s *recordScanner) nextLine() ([]byte, error) {
	if len(s.unread) == 0 {
		if err := s.nextBlock(); err != nil {
			return nil, err
		}
	}
	s.line++
	line := cutAt(s.unread, s.ending)
	if s.hasCRs || s.ending == '\r' {
		line = cutAt(line, '\r'+'\n'-s.ending)
	}
	rest := s.unread[len(line):]
	if len(rest) > 0 {
		if s.ending, rest = rest[0], rest[1:]; s.ending == '\r' && len(rest) > 0 && rest[0] == '\n' {
			rest = rest[1:]
		}
	}
	s.unread = rest
	return line, nil
}

// cutAt returns text up to the first c, if there is one.
func cutAt(text []byte, c byte) []byte {
	if i := bytes.IndexByte(text, c); i >= 0 {
		return text[:i]
	}
	return text
}

// next sets rec to the next record, whose text is valid until the following call.
func (s *recordScanner) next(rec *record) error {
	text, err := s.nextLine()
	rec.text, rec.line, rec.more, rec.emptyAbove = text, s.line, 0, 0
	if err != nil || !s.hasQuotes || !s.endsInQuotes(text, false) {
		return err
	}
	s.joined = append(s.joined[:0], text...)
	for open, rows := true, 0; open; open = s.endsInQuotes(text, true) {
		text, err = s.nextLine()
		if err == io.EOF || len(s.joined) > MaxRowBytes {
			return fmt.Errorf("%w: line %d opens a quote that is never closed", ErrFormat, rec.line)
		} else if err != nil {
			return err
		}
		if rows++; !s.live || !s.looksLikeRow(text) {
			rows = 0
		} else if rows == maxSurveyRows {
			return fmt.Errorf("%w: line %d opens a quote that is still open after %d rows of the table; only a file, not a stream, can have such a cell", ErrFormat, rec.line, rows)
		}
		s.joined = append(append(s.joined, '\n'), text...)
	}
	rec.text, rec.more = s.joined, s.line-rec.line
	return nil
}

// ready reports whether a whole record that is not empty has surely arrived.
func (s *recordScanner) ready() bool {
	content := trimEmpty(s.unread)
	if len(content) == 0 || !s.hasQuotes {
		return len(content) > 0
	}
	start := bytes.LastIndexAny(s.unread[:len(s.unread)-len(content)], "\r\n") + 1
	end := start + bytes.IndexAny(s.unread[start:], "\r\n")
	return end < start || !s.endsInQuotes(s.unread[start:end], false)
}

// trimEmpty drops leading bytes that cannot be the content of a cell.
func trimEmpty(text []byte) []byte {
	if len(text) > 0 && text[0]-'0' <= 9 { // as most rows start
		return text
	}
	return bytes.TrimLeft(text, separators+"\"\r\n")
}

// isText reports whether b is UTF-8. Zeros are, but come only of UTF-16 or of a binary file.
func isText(b []byte) bool { return utf8.Valid(b) && bytes.IndexByte(b, 0) < 0 }

func errEncoding(what string) error {
	return fmt.Errorf("%w: %s is not UTF-8 text; save the table as CSV in UTF-8", ErrFormat, what)
}
