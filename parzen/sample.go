package parzen

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/mat"
)

// Sample fills dst with independent draws from the density. A row depends only on the seed and its number.
func (m *Model) Sample(ctx context.Context, dst mat.Matrix, seed uint64) error {
	return sample(ctx, dst, nil, seed, []*Model{m}, []float64{1}, m.config.Workers)
}

// sample draws from models in proportion to their shares. Picks, unless nil, receives each row's model.
func sample(ctx context.Context, dst mat.Matrix, picks []int, seed uint64, models []*Model, shares []float64, workers int) error {
	lots := make([]lottery, len(models))
	for i, m := range models {
		if m == nil {
			continue
		}
		if err := check.Shape("the destination", dst, dst.Rows, m.Width()); err != nil {
			return err
		}
		lots[i] = newLottery(m.terms.weights)
	}
	first := newLottery(shares)
	return par.Each(ctx, workers, ints.CeilDiv(dst.Rows, rowsPerTask), func(task, _ int) error {
		rng := rand.New(rand.NewPCG(rand.NewPCG(seed, uint64(task)).Uint64(), uint64(task)))
		var along []float32
		for i := task * rowsPerTask; i < min(dst.Rows, (task+1)*rowsPerTask); i++ {
			pick := first.draw(rng)
			g := models[pick].terms.at(lots[pick].draw(rng))
			along = scratch.Resize(along, len(g.Spreads))
			if g.draw(dst.Row(i), along, rng); !asm.Finite(dst.Row(i)) {
				return fmt.Errorf("%w: sample %d overflows float32", ErrValue, i)
			}
			if picks != nil {
				picks[i] = pick
			}
		}
		return nil
	})
}

// draw sets x = mean + σε + Σ sⱼεⱼvⱼ, for standard normal ε. Along is scratch.
func (g Gaussian) draw(x, along []float32, rng *rand.Rand) {
	for j := range x {
		x[j] = float32(g.Sigma * rng.NormFloat64())
	}
	for j, spread := range g.Spreads {
		along[j] = spread * float32(rng.NormFloat64())
	}
	asm.SubtractRows(x, g.Directions.Block(), along)
	asm.Combine(asm.Row(x), 1, asm.Row(x), 1, asm.Row(g.Mean))
}

// A lottery holds the running sums of some weights.
type lottery []float64

func newLottery(weights []float64) lottery {
	l := slices.Clone(weights)
	for i := 1; i < len(l); i++ {
		l[i] += l[i-1]
	}
	return l
}

// draw picks an index in proportion to its weight, and so never one of weight 0.
func (l lottery) draw(rng *rand.Rand) int {
	i, _ := slices.BinarySearch(l, max((1-rng.Float64())*l[len(l)-1], math.SmallestNonzeroFloat64))
	return i
}
