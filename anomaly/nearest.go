package anomaly

import (
	"math"

	"github.com/pangolin-ml/pangolin/knn"
)

// A shortlist keeps the k nearest of the rows that it is offered, as a [knn.Reducer].
// It refuses those from skipFrom up to skipTo.
type shortlist struct {
	k                int
	skipFrom, skipTo int
	rows             []knn.Neighbor // by squared distance, and then by id
}

func (s *shortlist) reset(k, skipFrom, skipTo int) { *s = shortlist{k, skipFrom, skipTo, s.rows[:0]} }

func (s *shortlist) Take(id int, squared float64) (limit float64) {
	if id < s.skipFrom || id >= s.skipTo {
		i := len(s.rows)
		s.rows = append(s.rows, knn.Neighbor{})
		for ; i > 0 && (s.rows[i-1].Distance > squared || s.rows[i-1].Distance == squared && s.rows[i-1].ID > id); i-- {
			s.rows[i] = s.rows[i-1]
		}
		s.rows[i] = knn.Neighbor{ID: id, Distance: squared}
		s.rows = s.rows[:min(len(s.rows), s.k)]
	}
	if len(s.rows) < s.k {
		return math.Inf(1)
	}
	return s.rows[s.k-1].Distance
}
