package nn

import (
	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/mat"
)

// Update moves the parameters along the gradient of the last Evaluate's mean loss.
func (g *Graph) Update(o Optimiser) {
	u, threads := &g.update, g.threads(g.rows.rows)
	u.steps++
	u.rule = o.rule(u.steps, g.rows.rows)
	for len(u.scratch) < threads {
		u.scratch = append(u.scratch, u.newScratch())
	}
	g.prepareLeft(threads)
	g.team.Run(threads, len(u.tasks)+len(g.biases), u)
	for _, s := range g.weights {
		if s.norms != nil {
			clear(s.norms)
			asm.AddColumnSums(s.norms, s.bandNorms.Block())
		}
	}
}

type updatePhase struct {
	graph   *Graph
	steps   int
	rule    stepRule
	tasks   []updateTask
	scratch []*updateScratch
}

// An updateTask is one band of rows in one panel of some weights.
type updateTask struct {
	state       *weightState
	panel, band int
	rows        Rows
}

type updateScratch struct {
	gradient, right mat.Matrix
	decay, zeros    []float32
}

const (
	// blockRows of the gradient are summed at a time. It is a multiple of every
	// tier's tile height and panel width.
	blockRows = 192
	// Narrow weights are cut into bands, to make about enoughTasks. Their shape
	// alone decides, so that the norms' sums are the same for any workers.
	enoughTasks = 16
)

func (u *updatePhase) addTasks(s *weightState) {
	rows, cols := s.packed.Dims()
	bandRows := blockRows * ints.CeilDiv(ints.CeilDiv(rows, blockRows), ints.CeilDiv(enoughTasks, s.packed.Panels()))
	s.bandNorms = mat.New(ints.CeilDiv(rows, bandRows), cols)
	for panel := range s.packed.Panels() {
		for band := range s.bandNorms.Rows {
			u.tasks = append(u.tasks, updateTask{s, panel, band, Rows{band * bandRows, min(rows, (band+1)*bandRows)}})
		}
	}
}

func (u *updatePhase) newScratch() *updateScratch {
	width, depth := asm.PanelWidth(), 0
	for _, s := range u.graph.weights {
		rows := 0
		for _, p := range s.products {
			rows += p.y.Rows
		}
		depth = max(depth, rows)
	}
	return &updateScratch{mat.New(blockRows, width), mat.New(depth, width), make([]float32, width), make([]float32, width)}
}

func (u *updatePhase) Do(task, worker int) {
	batch := Rows{0, u.graph.rows.rows}
	if task < len(u.tasks) {
		u.updateWeights(u.tasks[task], batch, u.scratch[worker])
		return
	}
	b := u.graph.biases[task-len(u.tasks)]
	clear(b.gradient)
	for _, term := range b.terms {
		asm.AddColumnSums(b.gradient, batch.Block(term))
	}
	u.rule.apply(asm.Row(b.bias), asm.Row(b.mean), asm.Row(b.square), asm.Row(b.gradient), b.none, b.gain)
}

func (u *updatePhase) updateWeights(task updateTask, batch Rows, scratch *updateScratch) {
	s := task.state
	w, first := s.packed.Panel(task.panel)
	mean, _ := s.mean.Panel(task.panel)
	square, _ := s.square.Panel(task.panel)
	decay := u.sumDecays(scratch.decay[:w.Cols], s, batch, first)
	right := scratch.packRight(s, batch, first, w.Cols)
	norms := s.bandNorms.Row(task.band)[first : first+w.Cols]
	clear(norms)

	for lo := task.rows.Lo; lo < task.rows.Hi; lo += blockRows {
		block := Rows{lo, min(lo+blockRows, task.rows.Hi)}
		scratch.gradient.Resize(block.Hi-lo, w.Cols)
		gradient := scratch.gradient.Block()
		sum, used := asm.Repeat(scratch.zeros[:w.Cols], gradient.Rows), 0
		for i := range s.products {
			left := &s.products[i].blocks[lo/blockRows]
			left.multiply(gradient, sum, Rows{used, used + left.x.Rows}.Block(right))
			sum, used = gradient, used+left.x.Rows
		}
		u.rule.apply(block.Block(w), block.Block(mean), block.Block(square), gradient, decay, s.Gain)
		if s.norms != nil {
			asm.AddColumnSquares(norms, block.Block(w))
		}
		s.refreshCopies(task.panel, block, scratch.gradient)
	}
}

// sumDecays sets dst to the factors by which the units from first on add their own weights to their gradient.
func (u *updatePhase) sumDecays(dst []float32, s *weightState, batch Rows, first int) []float32 {
	clear(dst)
	for _, d := range s.decays {
		if values := d.values.View(0, first, batch.Hi, len(dst)).Block(); d.weights == nil {
			asm.AddColumnSums(dst, values)
		} else {
			asm.AddWeightedSquares(dst, values, d.weights[:batch.Hi])
		}
	}
	weightDecay := u.rule.weightDecay
	if u.rule.decayByGain {
		weightDecay = weightDecay / s.Gain / s.Gain
	}
	for j := range dst {
		dst[j] = dst[j]*u.rule.scale + weightDecay
	}
	return dst
}

// packRight stacks one panel's columns of each product's right factor.
func (scratch *updateScratch) packRight(s *weightState, batch Rows, first, cols int) mat.Matrix {
	right, used := scratch.right, 0
	right.Resize(right.Rows, asm.Padded(cols))
	for _, p := range s.products {
		y := p.y.View(0, first, batch.Hi*p.perRow, cols)
		to := right.View(used, 0, p.blocks[0].x.Rows, cols)
		if used += to.Rows; p.blocks[0].rounded() {
			asm.PairRows(asm.Pairs(to), y.Block())
		} else {
			mat.Copy(to, y)
		}
	}
	return right
}
