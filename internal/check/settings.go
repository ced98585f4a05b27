package check

import "math"

// Off is the value of a setting that is none, where 0 would leave the choice to the package.
const Off = -1

// Limits on a network, beyond which a setting is refused before any memory is taken.
const (
	MaxLayers = 32
	// MaxValues bounds the weights, and also the values that one batch keeps.
	MaxValues = 1 << 28
)

// Count checks that the named setting is not negative.
func Count(name string, n int) error {
	if n < 0 {
		return BadConfig("%s is %d, and cannot be negative", name, n)
	}
	return nil
}

// Amount checks that the named setting is not negative, and that float32 holds it.
func Amount(name string, v float64) error {
	if !(0 <= v && v <= math.MaxFloat32) {
		return BadConfig("%s is %v, and must be finite and not negative", name, v)
	}
	return nil
}

// AmountOrOff is Amount for a setting that may be Off.
func AmountOrOff(name string, v float64) error {
	if v == Off {
		return nil
	}
	return Amount(name, v)
}

// Hidden checks the number of a network's hidden layers, and that of each one's units.
func Hidden(widths []int, mostUnits int) error {
	if len(widths) > MaxLayers {
		return BadConfig("Hidden has %d layers, and the limit is %d", len(widths), MaxLayers)
	}
	for _, width := range widths {
		if width < 1 || width > mostUnits {
			return BadConfig("Hidden has a layer of %d units, and each needs from 1 to %d", width, mostUnits)
		}
	}
	return nil
}

// Units returns the width of the input and of all the layers together.
func Units(cols int, widths []int) float64 {
	units := float64(cols)
	for _, width := range widths {
		units += float64(width)
	}
	return units
}

// Weights checks the number of those that lead from cols columns through the hidden layers.
func Weights(cols int, hidden []int) error {
	weights, inputs := 0.0, cols
	for _, width := range hidden {
		weights, inputs = weights+float64(inputs)*float64(width), width
	}
	if weights > MaxValues {
		return BadConfig("Hidden makes %.0f weights, and the limit is %d", weights, MaxValues)
	}
	return nil
}

// Batch checks the size of one, for each row of which training keeps the given number of values.
func Batch(rows int, values float64) error {
	if float64(rows)*values > MaxValues {
		return BadConfig("a Batch of %d rows has over %d values across the layers", rows, MaxValues)
	}
	return nil
}
