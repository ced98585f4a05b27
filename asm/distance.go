package asm

// SquaredDistance returns Σⱼ (a·x[j] − b·y[j])² in float64, with the same bits
// on every tier. It also starts to fetch next, which is nil or as long as x.
func SquaredDistance(x []float32, a float64, y []float32, b float64, next []float32) float64 {
	if len(x) != len(y) {
		panic(wrongShape)
	}
	sum := 0.0
	for j := range x {
		d := float64(a*float64(x[j])) - float64(b*float64(y[j]))
		sum += float64(d * d)
	}
	return sum
}
