package anomaly

// A fault in one column drags a row towards the wrong neighbours, and so spreads over
// the other columns. Each suspect is therefore hidden in turn, and the row matched
// again without it. The culprit is the one whose absence leaves the row least strange,
// and the patch that is found without it says what it should have been.

import (
	"cmp"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/pick"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/mat"
)

// A Blame says what is wrong with one column of a row.
type Blame struct {
	Column int
	Name   string // "" if the columns have none
	Lag    int    // in a window, how many rows ago the column was most wrong

	Value    float64
	Expected float64 // what normal rows have there, when they are like this one elsewhere
	// Share is the part of the row's squared distance from normal rows that goes away
	// when the column is ignored, from 0 to 1.
	Share float64
}

const (
	// mostWitnesses bounds the training rows that blame consults, since it scans them all.
	mostWitnesses = 4096
	// leastSuspects are tried, however few are wanted.
	leastSuspects = 4
)

// witnesses are scaled training windows, held both ways round.
type witnesses struct {
	rows       [][]float32
	transposed mat.Matrix
}

// callWitnesses readies d to blame, unless its whitening will.
func (d *Detector) callWitnesses() {
	if d.whitening != nil {
		return
	}
	rows := d.rows
	picks := pick.Spread(rows.Rows, mostWitnesses)
	w := witnesses{transposed: mat.New(rows.Cols, len(picks))}
	for k, i := range picks {
		w.rows = append(w.rows, rows.Row(i))
		for j, v := range rows.Row(i) {
			w.transposed.Set(j, k, v)
		}
	}
	d.witnesses = w
}

// A window is the rows to be judged, end to end: as given, and scaled.
type window struct {
	x      []float32
	origin []float64
	z      []float32
}

// An inquiry is the memory that blaming takes.
type inquiry struct {
	shown    []float32 // 1 for each value that counts, and 0 for a hidden one
	squares  []float32 // the distance to each witness
	nearest  []int
	copies   mat.Matrix // of the nearest witnesses, agreeing with the row where it is hidden
	patch    patch
	gaps     []float64 // between the row and its patch, with nothing hidden
	pulls    []float64 // the gaps times the precision, for a whitened window
	suspects []suspect
}

type suspect struct {
	Blame
	cell    int     // the column's worst value in the window
	squares float64 // of the column's gaps
}

// blame fills dst, which has no more places than there are columns.
func (d *Detector) blame(dst []Blame, q *inquiry, w window) {
	q.shown, q.gaps = scratch.Resize(q.shown, len(w.z)), scratch.Resize(q.gaps, len(w.z))
	q.showAll()
	whole := q.match(d, w.z)
	for cell, v := range w.z {
		q.gaps[cell] = float64(v) - q.expected(d, cell)
	}

	suspects := q.rankByGaps(d.Width())
	suspects = suspects[:min(max(len(dst), leastSuspects), len(suspects))]
	for i := range suspects {
		s := &suspects[i]
		expected, share := float64(w.z[s.cell])-q.gaps[s.cell], 0.0
		if whole > 0 && q.hide(s, d.Width()) == len(w.z) {
			share = 1
		} else if whole > 0 {
			left := q.match(d, w.z) / whole
			expected, share = q.expected(d, s.cell), 1-left*left
		}
		s.Blame = d.newBlame(w, s.cell, expected, share)
	}
	d.fillBlames(dst, suspects)
}

// newBlame describes a cell of a window, given what is expected there in scaled units.
func (d *Detector) newBlame(w window, cell int, expected, share float64) Blame {
	j := cell % d.Width()
	b := Blame{Column: j, Lag: (len(w.z) - 1 - cell) / d.Width(), Value: float64(w.x[cell]), Expected: d.scaling.invert(j, expected), Share: min(max(share, 0), 1)}
	if w.origin != nil {
		b.Value += w.origin[j]
	}
	if d.isClock(j) {
		b.Expected, b.Share = b.Value, 0
	}
	if d.config.Columns != nil {
		b.Name = d.config.Columns[j]
	}
	return b
}

// fillBlames takes the suspects of the greatest shares, and a clock only for want of others.
func (d *Detector) fillBlames(dst []Blame, suspects []suspect) {
	rank := func(s suspect) float64 {
		if d.isClock(s.Column) {
			return -1
		}
		return s.Share
	}
	slices.SortStableFunc(suspects, func(a, b suspect) int { return cmp.Compare(rank(b), rank(a)) })
	for i := range dst {
		dst[i] = suspects[i].Blame
	}
}

// rankByGaps returns every column, those with the largest gaps first.
func (q *inquiry) rankByGaps(width int) []suspect {
	q.suspects = scratch.Resize(q.suspects, width)
	for j := range q.suspects {
		s := suspect{Blame: Blame{Column: j}, cell: j}
		for cell := j; cell < len(q.gaps); cell += width {
			if s.squares += q.gaps[cell] * q.gaps[cell]; math.Abs(q.gaps[cell]) >= math.Abs(q.gaps[s.cell]) {
				s.cell = cell
			}
		}
		q.suspects[j] = s
	}
	slices.SortFunc(q.suspects, func(a, b suspect) int { return cmp.Or(cmp.Compare(b.squares, a.squares), a.Column-b.Column) })
	return q.suspects
}

func (q *inquiry) showAll() {
	for cell := range q.shown {
		q.shown[cell] = 1
	}
}

// hide hides just the suspect's values that are at least half as wrong as its worst, and
// returns their number. That is one for a spike, and most of the window for a drift.
func (q *inquiry) hide(s *suspect, width int) (hidden int) {
	q.showAll()
	for cell := s.Column; cell < len(q.gaps); cell += width {
		if 2*math.Abs(q.gaps[cell]) >= math.Abs(q.gaps[s.cell]) {
			q.shown[cell] = 0
			hidden++
		}
	}
	return hidden
}

// match finds the patch of witnesses for the shown values of z, and returns its distance.
func (q *inquiry) match(d *Detector, z []float32) float64 {
	q.squares = scratch.Resize(q.squares, len(d.witnesses.rows))
	clear(q.squares)
	asm.AddSquaredGaps(q.squares, d.witnesses.transposed.Block(), z, q.shown)
	q.nearest = least(q.nearest[:0], q.squares, DefaultK)

	q.copies.Resize(DefaultK, len(z))
	q.patch.rows = q.patch.rows[:0]
	for i, id := range q.nearest {
		row := q.copies.Row(i)
		copy(row, d.witnesses.rows[id])
		for cell, shown := range q.shown {
			if shown == 0 {
				row[cell] = z[cell]
			}
		}
		q.patch.rows = append(q.patch.rows, row)
	}
	return q.patch.distance(z)
}

// least appends the places of the k least values, in rising order of value.
func least(dst []int, values []float32, k int) []int {
	var limit float32
	for id, v := range values {
		if len(dst) < k {
			dst = append(dst, id)
		} else if v >= limit {
			continue
		}
		i := len(dst) - 1
		for ; i > 0 && values[dst[i-1]] > v; i-- {
			dst[i] = dst[i-1]
		}
		dst[i] = id
		limit = values[dst[len(dst)-1]]
	}
	return dst
}

// expected returns the last patch's scaled value in a cell.
func (q *inquiry) expected(d *Detector, cell int) (z float64) {
	for i, id := range q.nearest {
		z += q.patch.weights[i] * float64(d.witnesses.rows[id][cell])
	}
	return z
}
