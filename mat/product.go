package mat

import (
	"fmt"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/internal/par"
)

// A Multiplier computes products. It keeps its buffers, so that it allocates
// only while they grow, and it serves one goroutine at a time. The zero value is ready.
type Multiplier struct {
	// Workers caps the threads of a product; 0 means GOMAXPROCS.
	Workers int

	team par.Team
	job  product
}

// Mul sets dst = a·b.
func (m *Multiplier) Mul(dst, a, b Matrix) { m.run(dst, factor{a, false}, factor{b, false}) }

// MulNT sets dst = a·bᵀ.
func (m *Multiplier) MulNT(dst, a, b Matrix) { m.run(dst, factor{a, false}, factor{b, true}) }

// MulTN sets dst = aᵀ·b.
func (m *Multiplier) MulTN(dst, a, b Matrix) { m.run(dst, factor{a, true}, factor{b, false}) }

// MulTT sets dst = aᵀ·bᵀ.
func (m *Multiplier) MulTT(dst, a, b Matrix) { m.run(dst, factor{a, true}, factor{b, true}) }

// A factor is a matrix, or its transpose.
type factor struct {
	Matrix
	transposed bool
}

func (f factor) dims() (rows, cols int) {
	if f.transposed {
		return f.Cols, f.Rows
	}
	return f.Rows, f.Cols
}

// view returns the stored values of a block of the factor.
func (f factor) view(i, j, rows, cols int) Matrix {
	if f.transposed {
		return f.View(j, i, cols, rows)
	}
	return f.View(i, j, rows, cols)
}

// A product is cut into tasks of a few panels' columns and one band's rows. A task
// packs its part of b, which then stays in cache while a streams past unpacked.
type product struct {
	dst          Matrix
	a, b         factor
	width, bands int
	packs        []Matrix // one for each worker
}

const (
	// workPerThread is the number of multiply-adds that repay waking a thread.
	workPerThread = 1 << 22
	// A task should have leastBand rows to spread the cost of packing over, and with ampleBand hardly feels it.
	leastBand, ampleBand = 48, 320
	// With tasksPerThread tasks, threads finish close together.
	tasksPerThread = 4
	// An operand of smallOperand values stays in the nearest cache without packing.
	smallOperand = 1 << 12
	// With fewRows, a product reads b so seldom that packing it does not pay.
	fewRows = 6
)

func (m *Multiplier) run(dst Matrix, a, b factor) {
	rows, inner := a.dims()
	depth, cols := b.dims()
	checkProduct(dst, rows, inner, depth, cols)
	if rows == 0 || cols == 0 || depth == 0 {
		dst.Zero()
		return
	}
	if asm.Active() == asm.Go && rows == 1 && b.transposed {
		// Plain Go is as quick on one column as on a panel, so dstᵀ = bᵀ·aᵀ spares it turning b.
		dst, a, b = Of(cols, 1, dst.Row(0)), factor{b.Matrix, false}, factor{a.Matrix, !a.transposed}
		rows, cols = cols, 1
	}
	p, workers, panels := &m.job, 1, blocks().panels
	// Reading b costs about as much as eight more rows do.
	if threads := float64(rows+8) * float64(depth) * float64(cols) / workPerThread; threads >= 2 {
		workers = int(min(threads, float64(par.Workers(m.Workers))))
	}
	p.dst, p.a, p.b, p.width, p.bands = dst, a, b, panels*asm.PanelWidth(), 1
	if workers > 1 {
		tasks, mostBands := tasksPerThread*workers, max(1, rows/leastBand)
		p.width = min(panels, ints.CeilDiv(cols, asm.PanelWidth()*ints.CeilDiv(tasks, mostBands))) * asm.PanelWidth()
		p.bands = min(mostBands, max(rows/ampleBand, ints.CeilDiv(tasks, ints.CeilDiv(cols, p.width))))
	}
	for len(p.packs) < workers {
		p.packs = append(p.packs, Matrix{})
	}
	m.team.Run(workers, ints.CeilDiv(cols, p.width)*p.bands, p)
	m.team.Release()
	p.dst, p.a, p.b = Matrix{}, factor{}, factor{}
}

func (p *product) Do(task, worker int) {
	first := task / p.bands * p.width
	cols := min(p.width, p.dst.Cols-first)
	lo, hi := par.Split(p.dst.Rows, p.bands, task%p.bands)
	c, start := p.dst.View(lo, first, hi-lo, cols), zeros[:]
	total, _ := p.b.dims()
	a := factor{p.a.view(lo, 0, c.Rows, total), p.a.transposed}
	for k, step := 0, blocks().step(total); k < total; k += step {
		var s stretch
		depth := min(step, total-k)
		p.read(&s, &p.packs[worker], p.b.view(k, first, depth, cols))
		s.multiply(&c, start, &a, k)
		start = nil
	}
}

// read makes a stretch of a block of b, copied into pack unless it can be read where it is.
func (p *product) read(s *stretch, pack *Matrix, b Matrix) {
	width := asm.PanelWidth()
	if !p.b.transposed && b.Cols == asm.Padded(b.Cols) && (p.dst.Rows <= fewRows || len(b.Data) <= smallOperand || b.Stride <= width) {
		for first := 0; first < b.Cols; first += width {
			s.add(b.Rows, min(width, b.Cols-first), b.Stride, b.Data[first:])
		}
		return
	}
	depth, cols := factor{b, p.b.transposed}.dims()
	pack.Resize(depth, asm.Padded(cols))
	packed := Packed{depth, cols, pack.Data}
	if p.b.transposed {
		packed.SetT(0, 0, b)
	} else {
		packed.set(b)
	}
	packed.read(s, 0, 0, depth, cols)
}

func checkProduct(dst Matrix, rows, inner, depth, cols int) {
	if inner != depth || dst.Rows != rows || dst.Cols != cols {
		panic(fmt.Sprintf("mat: cannot multiply %d×%d by %d×%d into %d×%d", rows, inner, depth, cols, dst.Rows, dst.Cols))
	}
}
