package csv

import (
	"math"
	"strings"
)

// needsGuard reports whether s needs a leading apostrophe to stay text in a
// spreadsheet. A signed number is harmless. Text that already looks guarded
// is guarded again, so that unguard is an exact inverse.
func needsGuard(s string) bool {
	rest := strings.TrimLeft(s, "' \t\r\n")
	if rest == "" || !strings.Contains("=+-@", rest[:1]) {
		return false
	}
	v, isNumber := parseFloat([]byte(rest))
	return !isNumber || math.IsInf(v, 0)
}

// unguard returns the text that a Writer turned into cell.
func unguard(cell []byte) string {
	s := string(cell)
	if strings.HasPrefix(s, "'") && needsGuard(s) {
		return s[1:]
	}
	return s
}
