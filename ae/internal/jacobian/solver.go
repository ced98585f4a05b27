// Package jacobian finds the leading singular values and right singular vectors
// of a network's Jacobian J, at many points at once.
package jacobian

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/nn"
	"github.com/pangolin-ml/pangolin/mat"
)

// A Job asks for Values.Cols vectors at each row of X. Solvers that share a job take its rows in turn.
type Job struct {
	Vectors, Values, X mat.Matrix

	taken atomic.Int64
}

// take claims a row, or returns idle if none is left.
func (j *Job) take() int {
	if row := j.taken.Add(1) - 1; row < int64(j.X.Rows) {
		return int(row)
	}
	return idle
}

// fail withdraws the rows that are left, and names the one at fault.
func (j *Job) fail(row int, err error) error {
	j.taken.Store(int64(j.X.Rows))
	if errors.Is(err, mat.ErrNotFinite) {
		return Overflow(row)
	}
	return fmt.Errorf("tangents of row %d: %w", row, err)
}

// Overflow reports a row at which J is not finite.
func Overflow(row int) error {
	return fmt.Errorf("%w: row %d is so large that the encoder overflows", check.ErrValue, row)
}

func (j *Job) results(row int) (vectors mat.Matrix, values []float32) {
	return j.Vectors.Slice(row*j.Values.Cols, (row+1)*j.Values.Cols), j.Values.Row(row)
}

const (
	idle = -1
	// sharedVectors is the number of vectors that repay reading the weights.
	sharedVectors = 48
)

// A Solver works on a few rows at a time, which share each product but nothing
// else: a row's result has the same bits in any company. It serves one goroutine,
// and allocates nothing after New.
type Solver struct {
	rows      []int // the job's row in each slot, or idle
	mostSlots int
	x         mat.Matrix
	trace     *nn.Trace
	ritz      ritz

	// A narrow network has J or Jᵀ formed whole, by one sweep of the identity.
	whole *nn.Sweep
	j     mat.Matrix // only if that sweep gives Jᵀ

	push, pull     *nn.Sweep
	toPush, toPull mat.Matrix
	iterations     []lanczos
}

// New returns a solver for k vectors a row, with k from 1 to net's input
// width, in jobs of about the given number of rows.
func New(net nn.Network, k, rows int) *Solver {
	inputs, outputs := net.Inputs(), net.Outputs()
	direction, perRow := narrowerSide(net)
	direct := perRow <= basisRows(k)
	if !direct {
		perRow = block
	}
	mostSlots := max(1, sharedVectors/perRow)
	slots := max(1, min(rows, mostSlots))
	s := &Solver{rows: make([]int, slots), mostSlots: mostSlots, x: mat.New(slots, inputs)}
	s.trace, s.ritz.k, s.ritz.Workers = nn.NewTrace(net, s.x), k, 1
	if direct {
		identities := mat.New(slots*perRow, perRow)
		for i := range identities.Rows {
			identities.Set(i, i%perRow, 1)
		}
		if s.whole = s.trace.Sweep(direction, identities); direction == nn.Push {
			s.j = mat.New(outputs, inputs)
		}
		s.whole.Output()
		return s
	}
	s.toPush, s.toPull = mat.New(slots*block, inputs), mat.New(slots*block, outputs)
	s.push, s.pull = s.trace.Sweep(nn.Push, s.toPush), s.trace.Sweep(nn.Pull, s.toPull)
	s.pull.Output()
	s.ritz.reserve(max(inputs, outputs))
	for range slots {
		s.iterations = append(s.iterations, newLanczos(k, inputs, outputs))
	}
	return s
}

// Suits reports whether s, which may be nil, serves as well as New's for k and rows.
func (s *Solver) Suits(k, rows int) bool {
	return s != nil && s.ritz.k == k && len(s.rows) >= min(rows, s.mostSlots)
}

// Run solves rows of the job until none is left.
func (s *Solver) Run(ctx context.Context, job *Job) error {
	for slot := range s.rows {
		s.rows[slot] = idle
	}
	for {
		if err := ctx.Err(); err != nil {
			return err
		}
		if !s.fill(job) {
			return nil
		}
		for busy := s.busy(0); busy.Lo < busy.Hi; busy = s.busy(busy.Hi) {
			s.multiply(busy)
		}
		for slot, row := range s.rows {
			if row == idle {
				continue
			}
			done, err := s.finish(slot, job)
			if err != nil {
				return job.fail(row, err)
			}
			if done {
				s.rows[slot] = idle
			}
		}
	}
}

// fill gives new rows to idle slots, and reports whether any slot has work.
func (s *Solver) fill(job *Job) (working bool) {
	fresh := nn.Rows{Lo: len(s.rows)}
	for slot := range s.rows {
		if s.rows[slot] == idle {
			if s.rows[slot] = job.take(); s.rows[slot] == idle {
				continue
			}
			copy(s.x.Row(slot), job.X.Row(s.rows[slot]))
			fresh = nn.Rows{Lo: min(fresh.Lo, slot), Hi: slot + 1}
			if s.whole == nil {
				s.iterations[slot].start(&s.ritz, block)
			}
		}
		working = true
	}
	// One pass over the weights costs less than several, even with old rows between the new.
	if fresh.Lo < fresh.Hi {
		s.trace.Forward(fresh)
	}
	return working
}

// busy returns the first run of slots with work, from the given slot on.
func (s *Solver) busy(from int) nn.Rows {
	for from < len(s.rows) && s.rows[from] == idle {
		from++
	}
	to := from
	for to < len(s.rows) && s.rows[to] != idle {
		to++
	}
	return nn.Rows{Lo: from, Hi: to}
}

func (s *Solver) multiply(slots nn.Rows) {
	if s.whole != nil {
		s.whole.Run(slots)
		return
	}
	for slot := slots.Lo; slot < slots.Hi; slot++ {
		mat.Copy(s.part(s.toPush, slot), s.iterations[slot].toPush())
	}
	s.push.Run(slots)
	for slot := slots.Lo; slot < slots.Hi; slot++ {
		s.iterations[slot].pushed(&s.ritz, s.part(s.push.Output(), slot))
		mat.Copy(s.part(s.toPull, slot), s.iterations[slot].toPull())
	}
	s.pull.Run(slots)
	for slot := slots.Lo; slot < slots.Hi; slot++ {
		s.iterations[slot].pulled(&s.ritz, s.part(s.pull.Output(), slot))
	}
}

// part views one slot's share of a sweep's vectors.
func (s *Solver) part(vectors mat.Matrix, slot int) mat.Matrix {
	n := vectors.Rows / len(s.rows)
	return vectors.Slice(slot*n, (slot+1)*n)
}

// finish stores a slot's results and returns true, if they are ready.
func (s *Solver) finish(slot int, job *Job) (bool, error) {
	vectors, values := job.results(s.rows[slot])
	if s.whole == nil {
		return s.iterations[slot].finish(&s.ritz, vectors, values)
	}
	j := s.part(s.whole.Output(), slot)
	if s.j.Rows > 0 {
		mat.Transpose(s.j, j)
		j = s.j
	}
	// Past the width of the code, the vectors come from J's null space.
	rank := min(len(values), j.Rows)
	if err := s.ritz.SVD(mat.Matrix{}, values[:rank], vectors.Slice(0, rank), j); err != nil {
		return false, err
	}
	clear(values[rank:])
	vectors.Slice(rank, vectors.Rows).Zero()
	s.ritz.Complete(vectors, rank)
	mat.Orient(vectors.Slice(rank, vectors.Rows))
	return true, nil
}
