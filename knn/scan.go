package knn

// plainScan measures every row.
type plainScan struct{}

func (plainScan) strategy() Strategy { return Scan }

// scanValues is the size of the runs of rows that stay in cache while each probe passes over them.
const scanValues = 1 << 12

func (plainScan) find(s *searcher, p *part, probes []*probe) {
	run := max(1, scanValues/p.rows.Cols)
	for lo := 0; lo < p.rows.Rows && !s.cancelled(); lo += run {
		for _, q := range probes {
			for row := lo; row < min(lo+run, p.rows.Rows); row++ {
				q.measure(p, row, nil)
			}
		}
	}
}
