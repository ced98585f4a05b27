package atlas

import "slices"

// Negligible returns the strength up to which one of a point's tangents is rounding error, given the strengths of them all.
func Negligible(strengths []float32) float32 { return 1e-5 * slices.Max(strengths) }
