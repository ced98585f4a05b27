package parzen

import "math"

func square(x float64) float64 { return x * x }

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}

// logAdd returns log(eᵃ + eᵇ).
func logAdd(a, b float64) float64 {
	if min(a, b) == math.Inf(-1) {
		return max(a, b)
	}
	return max(a, b) + math.Log1p(math.Exp(-math.Abs(a-b)))
}
