// Package fault defines the errors that the data formats share, so that one
// errors.Is test covers them all. Each public package exports those it returns.
package fault

import "errors"

// The kinds of fault.
var (
	ErrFormat    = errors.New("malformed data")
	ErrType      = errors.New("not a dense array of real numbers")
	ErrLimit     = errors.New("too large")
	ErrGap       = errors.New("missing value")
	ErrAmbiguous = errors.New("ambiguous")
)
