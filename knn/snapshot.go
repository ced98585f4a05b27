package knn

import (
	"iter"
	"slices"
	"sync/atomic"
)

// A snapshot is the index at one moment. It never changes.
type snapshot struct {
	parts  []part // in order of id
	nextID int
}

// find returns the place of the live row with the given id.
func (s *snapshot) find(id int) (part, row int, ok bool) {
	for i, p := range s.parts {
		if row, ok := p.ids.find(id, p.rows.Rows); ok {
			return i, row, p.isLive(row)
		}
	}
	return 0, 0, false
}

func (s *snapshot) row(id int) []float32 {
	if p, row, ok := s.find(id); ok {
		return s.parts[p].rows.Row(row)
	}
	return nil
}

func (s *snapshot) ids() []int { return liveIDs(s.parts) }

// A part is a segment, less the rows removed from it so far.
type part struct {
	*segment
	// removals holds i for the ith row to be removed, and 0 for a live one.
	// Snapshots share it, and each heeds only the first few: those it counts as removed.
	removals []atomic.Int32
	removed  int
}

func (p *part) live() int { return p.rows.Rows - p.removed }

func (p *part) isLive(row int) bool {
	if p.removed == 0 {
		return true
	}
	turn := int(p.removals[row].Load())
	return turn == 0 || turn > p.removed
}

// without removes live rows from the newest view of a segment.
func (p part) without(rows []int) part {
	if p.removals == nil && len(rows) > 0 {
		p.removals = make([]atomic.Int32, p.rows.Rows)
	}
	for _, row := range rows {
		p.removed++
		p.removals[row].Store(int32(p.removed))
	}
	return p
}

// private returns a view whose later removals no snapshot sees.
func (p part) private() part {
	p.removals = slices.Clone(p.removals)
	return p
}

func countLive(parts []part) (n int) {
	for i := range parts {
		n += parts[i].live()
	}
	return n
}

// liveRows yields each live row of the parts, in order of id.
func liveRows(parts []part) iter.Seq2[*part, int] {
	return func(yield func(*part, int) bool) {
		for i := range parts {
			for row := range parts[i].rows.Rows {
				if parts[i].isLive(row) && !yield(&parts[i], row) {
					return
				}
			}
		}
	}
}

func liveIDs(parts []part) []int {
	ids := make([]int, 0, countLive(parts))
	for p, row := range liveRows(parts) {
		ids = append(ids, p.ids.at(row))
	}
	return ids
}

// An idList gives rows their ids, which rise. It stores them only if they have gaps.
type idList struct {
	first  int
	listed []int
}

// listIDs returns the list of the given ids.
func listIDs(ids []int) idList {
	switch {
	case len(ids) == 0:
		return idList{}
	case ids[len(ids)-1]-ids[0] == len(ids)-1:
		return idList{first: ids[0]}
	}
	return idList{listed: ids}
}

func (l *idList) at(row int) int {
	if l.listed != nil {
		return l.listed[row]
	}
	return l.first + row
}

func (l *idList) find(id, rows int) (row int, ok bool) {
	if l.listed != nil {
		return slices.BinarySearch(l.listed, id)
	}
	return id - l.first, id >= l.first && id-l.first < rows
}
