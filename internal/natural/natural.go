// Package natural orders labels so that "2" comes before "10".
package natural

import (
	"cmp"
	"math"
	"strconv"
)

// Compare puts numbers first, in order of size, and then other text.
func Compare(a, b string) int { return cmp.Or(cmp.Compare(size(a), size(b)), cmp.Compare(a, b)) }

func size(label string) float64 {
	if v, err := strconv.ParseFloat(label, 64); err == nil {
		return v
	}
	return math.Inf(1)
}
