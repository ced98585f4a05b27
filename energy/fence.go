package energy

import (
	"math"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/mat"
)

// Training sees only slopes near the rows, and the manifold bias lets a valley run on past
// them. So an energy may fall to a false well, far from every row. A fence keeps walks out
// of such wells: it is a ball around each cluster of training rows, wide enough for them all.

// A fence is in the network's units.
type fence struct {
	means   mat.Matrix
	squares []float64 // of the balls' radii
}

func (m *Model) newFence() *fence {
	f := &fence{means: m.landmarks.Means.Clone()}
	m.enter(f.means, f.means)
	// In more dimensions, the rows of a cluster keep closer to their root mean square distance.
	reach, sigma := 1+2/math.Sqrt(float64(m.Dim())), m.config.Sigma/m.spread
	// A walk is as noisy as the rows were in training: by σ in every column, and 3σ at most along the manifold.
	noise := sigma * sigma * float64(m.Width()) * 2
	for _, radius := range m.landmarks.Radii {
		along := reach*float64(radius)/m.spread + 3*sigma
		f.squares = append(f.squares, along*along+noise)
	}
	return f
}

// outside stands for no ball.
const outside = -1

// find returns a ball that holds u, and tries the likely one first.
func (f *fence) find(u []float32, likely int) (ball int) {
	for i := range f.squares {
		if ball = (max(0, likely) + i) % len(f.squares); asm.SquaredDistance(u, 1, f.means.Row(ball), 1, nil) <= f.squares[ball] {
			return ball
		}
	}
	return outside
}
