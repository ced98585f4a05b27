package csv

import (
	"fmt"
	"slices"
	"strings"
)

// A Dialect settles what a [Reader] would otherwise work out from the text.
// The zero Dialect suits nearly every file.
type Dialect struct {
	Separator byte   // tab, ';', ',', '|', or ' ' for runs of spaces and tabs
	Decimal   byte   // '.' or ','
	Header    Header // whether the table's first row holds the columns' names
	Skip      int    // lines to ignore; the table starts right after them
	Units     bool   // the row below the header holds units, and is ignored
}

func (d Dialect) check() error {
	switch {
	case d.Separator != 0 && strings.IndexByte(separators, d.Separator) < 0:
		return fmt.Errorf("%w: the separator must be one of %q, not %q", ErrDialect, separators, d.Separator)
	case d.Decimal != 0 && d.Decimal != '.' && d.Decimal != ',':
		return fmt.Errorf("%w: the decimal mark must be a point or a comma, not %q", ErrDialect, d.Decimal)
	case d.Header > HeaderNo || d.Units && d.Header == HeaderNo:
		return fmt.Errorf("%w: header must be auto, yes or, without units, no", ErrDialect)
	case d.Skip < 0:
		return fmt.Errorf("%w: cannot skip %d lines", ErrDialect, d.Skip)
	}
	return nil
}

// Header says whether a table has a row of names. As text, such as a flag's
// value, it is "auto", "yes" or "no".
type Header uint8

// The values of Header.
const (
	HeaderAuto Header = iota // names are text above numbers
	HeaderYes
	HeaderNo
)

func headerNames() []string { return []string{"auto", "yes", "no"} }

// MarshalText implements [encoding.TextMarshaler].
func (h Header) MarshalText() ([]byte, error) {
	if err := (Dialect{Header: h}).check(); err != nil {
		return nil, err
	}
	return []byte(headerNames()[h]), nil
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (h *Header) UnmarshalText(text []byte) error {
	i := slices.Index(headerNames(), string(text))
	if i < 0 {
		return fmt.Errorf("%w: header must be auto, yes or no, not %q", ErrDialect, text)
	}
	*h = Header(i)
	return nil
}
