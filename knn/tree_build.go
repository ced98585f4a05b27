package knn

import (
	"context"
	"slices"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/mat"
)

// A task of building orders at most rowsPerTask rows, or else splits them once.
const rowsPerTask = 1 << 14

// newTree returns a tree of the given rows of g.
func newTree(ctx context.Context, g *segment, rows []int, workers int) (*tree, error) {
	keys := make([]keyed, len(rows))
	for i, row := range rows {
		keys[i] = keyRow(0, row)
	}
	for runs := [][]keyed{keys}; len(runs) > 0; {
		halves := make([][]keyed, 2*len(runs))
		err := par.Each(ctx, workers, len(runs), func(i, _ int) error {
			s := newSplitter(g)
			if len(runs[i]) > rowsPerTask {
				halves[2*i], halves[2*i+1] = s.split(runs[i])
			} else {
				s.order(runs[i])
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		runs = slices.DeleteFunc(halves, func(run []keyed) bool { return run == nil })
	}

	t := &tree{cols: g.rows.Cols, metric: g.metric, leaves: make([][fanOut]int32, ints.CeilDiv(len(keys), fanOut))}
	t.addLevel(len(keys))
	err := eachRun(ctx, workers, mat.Matrix{Rows: len(keys), Cols: t.cols}, fanOut, func(lo, hi, _ int) {
		room := mat.New(fanOut, t.cols)
		for ; lo < hi; lo += fanOut {
			t.fillLeaf(lo/fanOut, g, keys[lo:min(lo+fanOut, hi)], room)
		}
	})
	for count := len(keys); count > fanOut && err == nil; {
		count = ints.CeilDiv(count, fanOut)
		t.addLevel(count)
		err = eachRun(ctx, workers, mat.Matrix{Rows: count, Cols: fanOut * t.cols}, fanOut, func(lo, hi, _ int) {
			for entry := lo; entry < hi; entry++ {
				t.enclose(len(t.levels)-2, entry)
			}
		})
	}
	return t, err
}

// fillLeaf gathers the rows before it turns them into columns, so that their trips to memory overlap.
func (t *tree) fillLeaf(number int, g *segment, keys []keyed, room mat.Matrix) {
	rows := t.leaves[number][:len(keys)]
	for i, k := range keys {
		rows[i] = int32(k.row())
	}
	mat.Gather(room.Slice(0, len(rows)), g.rows, rows)
	for i := 0; g.scales != nil && i < len(rows); i++ {
		narrow(room.Row(i), room.Row(i), g.scales[rows[i]])
	}
	leaf, _ := t.block(0, number)
	mat.Transpose(mat.Matrix(asm.Columns(leaf)).View(0, 0, t.cols, len(rows)), room.Slice(0, len(rows)))
}

func (t *tree) addLevel(count int) {
	sides := min(len(t.levels)+1, 2)
	t.levels = append(t.levels, level{count, make([]asm.Column, ints.CeilDiv(count, fanOut)*sides*t.cols)})
}

// enclose sets an entry's box, in its parent.
func (t *tree) enclose(height, entry int) {
	block, _ := t.block(height, entry)
	parent, _ := t.block(height+1, entry/fanOut)
	sides, used := len(block)/t.cols, min(fanOut, t.levels[height].count-entry*fanOut)
	for j := range t.cols {
		parent[2*j][entry%fanOut] = slices.Min(block[sides*j][:used])
		parent[2*j+1][entry%fanOut] = slices.Max(block[sides*j+sides-1][:used])
	}
}

// A splitter orders rows so that those of a leaf, or of any node, lie close together.
type splitter struct {
	*segment
	sums, squares []float64
}

func newSplitter(g *segment) *splitter {
	return &splitter{g, make([]float64, g.rows.Cols), make([]float64, g.rows.Cols)}
}

func (s *splitter) order(run []keyed) {
	if len(run) > fanOut {
		low, high := s.split(run)
		s.order(low)
		s.order(high)
	}
}

// split parts a run near its median, at the edge of one of the largest nodes within it.
func (s *splitter) split(run []keyed) (low, high []keyed) {
	node := fanOut
	for node < ints.CeilDiv(len(run), fanOut) {
		node *= fanOut
	}
	middle := ints.CeilDiv(len(run), node) / 2 * node
	s.splitAt(run, middle)
	return run[:middle], run[middle:]
}

// splitAt keys a run by its widest column, which it returns, and moves so many of the least to the front.
func (s *splitter) splitAt(run []keyed, middle int) (column int) {
	column = s.widestColumn(run)
	for i, k := range run {
		run[i] = keyRow(s.value(k.row(), column), k.row())
	}
	selectLeast(run, middle)
	return column
}

// widestColumn returns the column that varies most, in a sample of the run.
func (s *splitter) widestColumn(run []keyed) (widest int) {
	const samples = 32
	clear(s.sums)
	clear(s.squares)
	for i := range samples {
		row := run[i*(len(run)/samples)].row()
		scale, origin, originScale := s.scale(row), s.rows.Row(run[0].row()), s.scale(run[0].row())
		for j, v := range s.rows.Row(row) {
			z := scale*float64(v) - originScale*float64(origin[j])
			s.sums[j] += z
			s.squares[j] += z * z
		}
	}
	for j, sum := range s.sums {
		if s.squares[j] -= sum * sum / samples; s.squares[j] > s.squares[widest] {
			widest = j
		}
	}
	return widest
}
