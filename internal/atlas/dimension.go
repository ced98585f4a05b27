package atlas

// The manifold's dimension, from local spectra at many scales (after Little, Maggioni
// and Rosasco 2017). A small ball of rows sees only noise, and a large one sees the
// manifold bend. Between the two, d variances stand together above the rest. Where
// no scale shows such a gap, as in images, the rate at which balls fill up with rows
// gives d instead (Levina and Bickel 2004):
//
//	1/d = mean of log(rₖ/rⱼ), over j < k, where rⱼ is the distance to neighbour j

import (
	"context"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/brute"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/mat"
)

const (
	// Balls are centred on the anchors, and hold from leastBall rows up to mostBall.
	leastBall, mostBall = 16, 2048
	// A ball's spectrum is taken from at most ballSample of its rows, and has
	// one value steady enough to compare for every rowsPerValue of those.
	ballSample, rowsPerValue = 96, 4
	// clearGap is the least ratio of successive variances that marks a dimension.
	clearGap = 3
	// Doubling a ball on a manifold at most quadruples a variance. A gap that
	// widens by suddenGap comes from reaching another cluster.
	suddenGap = 6
	// growthNeighbors is Levina and Bickel's k.
	growthNeighbors = 20
)

// Dimension estimates the dimension of the manifold that the rows of x, which must be finite, lie near.
func Dimension(ctx context.Context, x mat.Matrix, workers int) (int, error) {
	x = distinctRows(x)
	if x.Rows < 3 || x.Cols == 1 {
		return 1, ctx.Err()
	}
	largest := min(x.Rows-1, max(leastBall, min(mostBall, x.Rows/2)))
	lists, err := anchorNeighbors(ctx, x, largest, workers)
	if err != nil {
		return 0, err
	}
	growth := growthDimension(lists)
	var spectra [][]float64
	for size := min(leastBall, largest); size <= largest; size *= 2 {
		spectrum, err := typicalSpectrum(ctx, x, lists, size, workers)
		if err != nil {
			return 0, err
		}
		spectra = append(spectra, spectrum)
	}
	// Noise only raises the growth rate, so a gap far beyond it is not the manifold's.
	if d := gapDimension(spectra, 1.5*growth); d > 0 {
		return d, nil
	}
	return int(max(1, min(math.Round(growth), float64(x.Cols), float64(x.Rows-1)))), nil
}

// gap is the ratio of the last of d variances to the next.
func gap(spectrum []float64, d int) float64 { return spectrum[d-1] / spectrum[d] }

// gapDimension returns the number, up to most, of variances above the first clear gap
// in the spectra of ever larger balls, or 0 if there is none. Uneven noise has gaps
// of its own, so a lower number takes over if its gap grows wider still.
func gapDimension(spectra [][]float64, most float64) (best int) {
	widest := float64(clearGap)
	for scale, spectrum := range spectra {
		for d := 1; d < len(spectrum) && float64(d) <= most && (best == 0 || d <= best); d++ {
			g := gap(spectrum, d)
			if scale > 0 && d < len(spectra[scale-1]) && g > suddenGap*gap(spectra[scale-1], d) {
				return best
			}
			if g > widest {
				best, widest = d, g
			}
		}
	}
	return best
}

func growthDimension(lists [][]brute.Neighbor) float64 {
	k, sum := min(growthNeighbors, len(lists[0])), 0.0
	for _, list := range lists {
		for _, n := range list[:k-1] {
			sum += math.Log(list[k-1].Square/n.Square) / 2
		}
	}
	return float64(len(lists)*(k-1)) / sum
}

// typicalSpectrum returns the leading variances of balls of the given size, each
// as a share of its ball's greatest, and as the median over the balls.
func typicalSpectrum(ctx context.Context, x mat.Matrix, lists [][]brute.Neighbor, size, workers int) ([]float64, error) {
	type buffers struct {
		pca        PCA
		directions mat.Matrix
		sample     []int32
	}
	rows := min(size, ballSample)
	count := min(rows/rowsPerValue+1, x.Cols)
	spreads, all := mat.New(len(lists), count), make([]buffers, min(len(lists), par.Workers(workers)))
	err := par.Each(ctx, workers, len(lists), func(i, worker int) error {
		b := &all[worker]
		b.directions.Resize(count, x.Cols)
		b.sample = b.sample[:0]
		for j := range rows {
			b.sample = append(b.sample, int32(lists[i][j*size/rows].Row))
		}
		return b.pca.Fit(b.directions, spreads.Row(i), nil, x, b.sample)
	})
	if err != nil {
		return nil, err
	}
	spectrum, shares := make([]float64, count), make([]float64, len(lists))
	for j := range spectrum {
		for i := range shares {
			shares[i] = float64(spreads.At(i, j)) / float64(spreads.At(i, 0))
		}
		slices.Sort(shares)
		spectrum[j] = math.Pow(shares[len(shares)/2], 2)
	}
	return spectrum, nil
}
