// Package ints holds the integer arithmetic that the standard library lacks.
package ints

// CeilDiv returns a/b rounded up, for a ≥ 0 and b > 0.
func CeilDiv(a, b int) int { return (a + b - 1) / b }

// Range returns the numbers from lo up to hi.
func Range(lo, hi int) []int {
	numbers := make([]int, hi-lo)
	for i := range numbers {
		numbers[i] = lo + i
	}
	return numbers
}
