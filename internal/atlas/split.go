package atlas

import (
	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/mat"
)

// Split parts (x − centre)/unit into its coordinates along the directions, and the squared
// length of the rest. Unlike Measure it always forms that rest, so it keeps its digits
// however near x is to the plane. The coordinates last until the gauge's next use.
func (g *Gauge) Split(centre []float32, directions mat.Matrix, x []float32) (along []float32, rest, unit float64) {
	g.z.Resize(1, len(x))
	g.along.Resize(1, directions.Rows)
	z, along := g.z.Data, g.along.Data
	_, unit = Difference(z, x, centre)
	clear(along)
	asm.AddRowDots(along, directions.Block(), asm.Repeat(z, directions.Rows))
	asm.SubtractRows(z, directions.Block(), along)
	return along, asm.SquaredDistance(z, 1, z, 0, nil), unit
}
