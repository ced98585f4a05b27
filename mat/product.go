package mat

import (
	"fmt"

	"github.com/pangolin-ml/pangolin/asm"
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

// A product is cut into tasks of one panel's columns and one band's rows. A task
// packs its part of b, which then stays in cache while a streams past unpacked.
type product struct {
	dst           Matrix
	a, b          factor
	panels, bands int
	packs         []Matrix // one for each worker
}

const (
	// workPerThread is the number of multiply-adds that repay waking a thread.
	workPerThread = 1 << 22
	// A task should have leastBand rows to spread the cost of packing over.
	leastBand = 48
	// With tasksPerThread tasks, threads finish close together.
	tasksPerThread = 4
	// An operand of smallOperand values stays in the nearest cache without packing.
	smallOperand = 1 << 12
)

// zeros starts the sums of a product without a bias. No panel is wider.
var zeros [64]float32

// maxDepth is the number of a panel's rows that the kernel keeps in cache:
// in the second level on x86, and in the first on small ARM cores.
func maxDepth() int {
	return [...]int{asm.Go: 256, asm.AVX2: 1024, asm.AVX512: 1024, asm.NEON: 256}[asm.Active()]
}

func (m *Multiplier) run(dst Matrix, a, b factor) {
	rows, inner := a.dims()
	depth, cols := b.dims()
	checkProduct(dst, rows, inner, depth, cols)
	if rows == 0 || cols == 0 || depth == 0 {
		dst.Zero()
		return
	}
	p, workers := &m.job, 1
	p.dst, p.a, p.b, p.panels, p.bands = dst, a, b, ceilDiv(cols, asm.PanelWidth()), 1
	// Reading b costs about as much as eight more rows do.
	if threads := float64(rows+8) * float64(depth) * float64(cols) / workPerThread; threads >= 2 {
		workers = int(min(threads, float64(par.Workers(m.Workers))))
	}
	if workers > 1 {
		p.bands = max(1, min(ceilDiv(tasksPerThread*workers, p.panels), rows/leastBand))
	}
	for len(p.packs) < workers {
		p.packs = append(p.packs, Matrix{})
	}
	m.team.Run(workers, p.panels*p.bands, p)
	m.team.Release()
	p.dst, p.a, p.b = Matrix{}, factor{}, factor{}
}

func (p *product) Do(task, worker int) {
	first := task / p.bands * asm.PanelWidth()
	cols := min(asm.PanelWidth(), p.dst.Cols-first)
	lo, hi := par.Split(p.dst.Rows, p.bands, task%p.bands)
	c := p.dst.View(lo, first, hi-lo, cols).Block()
	init := asm.Repeat(zeros[:cols], c.Rows)
	total, _ := p.b.dims()
	step := evenStep(total, maxDepth())
	for k := 0; k < total; k += step {
		depth := min(step, total-k)
		a, b := p.a.view(lo, k, c.Rows, depth).Block(), p.panel(&p.packs[worker], k, first, depth, cols).Block()
		if p.a.transposed {
			asm.ProductT(c, init, a, b)
		} else {
			asm.Product(c, init, a, b)
		}
		init = c
	}
}

// panel returns a block of b for the kernel, copied into pack unless it can be read where it is.
func (p *product) panel(pack *Matrix, k, first, depth, cols int) Matrix {
	b := p.b.view(k, first, depth, cols)
	if !p.b.transposed && cols == asm.Padded(cols) && (p.dst.Rows <= asm.TileRows() || len(b.Data) <= smallOperand || b.Stride == cols) {
		return b
	}
	pack.Resize(depth, asm.Padded(cols))
	if p.b.transposed {
		Transpose(pack.View(0, 0, depth, cols), b)
	} else {
		Copy(pack.View(0, 0, depth, cols), b)
	}
	return *pack
}

func checkProduct(dst Matrix, rows, inner, depth, cols int) {
	if inner != depth || dst.Rows != rows || dst.Cols != cols {
		panic(fmt.Sprintf("mat: cannot multiply %d×%d by %d×%d into %d×%d", rows, inner, depth, cols, dst.Rows, dst.Cols))
	}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// evenStep cuts n into nearly equal steps of at most limit, which start on cache lines.
func evenStep(n, limit int) int { return ceilDiv(n, 16*ceilDiv(n, limit)) * 16 }
