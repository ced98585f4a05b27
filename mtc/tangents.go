package mtc

import (
	"context"
	"fmt"
	"math"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/atlas"
	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/tangentdist"
)

// A bundle holds every row's unit tangents, rounded to bytes. That moves each by
// about 1% of its length, and takes a quarter of the memory.
type bundle struct {
	dim int // a multiple of perWord
	// A row of words has four tangents, as asm.AddBytes takes them, and scales has what a byte is worth in each.
	words, scales mat.Matrix
}

const (
	perWord = 4
	// Tangents are found for about chunkValues of their values at a time.
	chunkValues = 1 << 22
)

func newBundle(rows, cols, dim int) *bundle {
	groups := ints.CeilDiv(dim, perWord)
	return &bundle{groups * perWord, mat.New(rows*groups, cols), mat.New(rows, groups*perWord)}
}

// findTangents asks for the tangents at each row, and reports how many rows are done.
func findTangents(ctx context.Context, source *tangentdist.Model, x mat.Matrix, dim int, report func(Progress)) (*bundle, error) {
	b, step := newBundle(x.Rows, x.Cols, dim), min(x.Rows, 1+chunkValues/(dim*x.Cols))
	tangents, values, word := mat.New(step*dim, x.Cols), mat.New(step, dim), make([]uint32, x.Cols)
	for lo := 0; lo < x.Rows; lo += step {
		n := min(step, x.Rows-lo)
		if err := source.TangentsBatch(ctx, tangents.Slice(0, n*dim), values.Slice(0, n), x.Slice(lo, lo+n)); err != nil {
			return nil, fmt.Errorf("tangents of the rows from %d on: %w", lo, err)
		}
		for i := range n {
			if err := b.set(lo+i, tangents.Slice(i*dim, (i+1)*dim), values.Row(i), word); err != nil {
				return nil, err
			}
		}
		report(Progress{Rows: int64(lo + n), TotalRows: int64(x.Rows)})
	}
	return b, nil
}

func (b *bundle) set(row int, tangents mat.Matrix, strengths []float32, word []uint32) error {
	least := atlas.Negligible(strengths)
	for group := range b.dim / perWord {
		clear(word)
		for j := group * perWord; j < min((group+1)*perWord, tangents.Rows); j++ {
			if strengths[j] <= least {
				continue
			}
			if !asm.Finite(tangents.Row(j)) {
				return fmt.Errorf("%w: tangent %d of row %d is not finite", ErrValue, j, row)
			}
			b.scales.Set(row, j, roundInto(word, 8*uint(j%perWord), tangents.Row(j)))
		}
		for i, dst := 0, b.words.Row(row*b.dim/perWord+group); i < len(dst); i++ {
			dst[i] = math.Float32frombits(word[i])
		}
	}
	return nil
}

// roundInto puts v into one byte of each word, and returns the factor that gives those bytes length 1.
func roundInto(words []uint32, shift uint, v []float32) (scale float32) {
	var largest uint32 // magnitudes sort as their bits do
	for _, x := range v {
		largest = max(largest, math.Float32bits(x)&math.MaxInt32)
	}
	if largest == 0 {
		return 0
	}
	factor, squares := math.MaxInt8/float64(math.Float32frombits(largest)), int64(0)
	for i, x := range v[:len(words)] {
		// Adding 1.5·2⁵² rounds to a whole number, which then stands in the low bits.
		b := int8(math.Float64bits(float64(float64(x)*factor) + 0x1.8p52))
		words[i] |= uint32(uint8(b)) << (shift & 31)
		squares += int64(b) * int64(b)
	}
	return float32(1 / math.Sqrt(float64(squares)))
}

// combine sets dst to the sum of a row's tangents, each times its weight.
func (b *bundle) combine(dst []float32, row int, weights []float32) {
	clear(dst)
	scales := b.scales.Row(row)
	for j := 0; j < b.dim; j += perWord {
		words, w, s := b.words.Row((row*b.dim+j)/perWord), weights[j:j+perWord], scales[j:j+perWord]
		asm.AddBytes(asm.Row(dst), asm.Row(words), w[0]*s[0], w[1]*s[1], w[2]*s[2], w[3]*s[3])
	}
}
