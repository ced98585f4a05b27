package plot

import (
	"cmp"
	"fmt"
	"math"

	"github.com/pangolin-ml/pangolin/internal/ints"
)

// Panels shows charts side by side, in cells of one size. That is the size of
// the largest, with 280 by 240 for a chart that sets none.
type Panels struct {
	Title   string
	Charts  []Chart
	Columns int // zero makes the whole nearly square
}

func (p Panels) layout() (drawing, error) {
	columns, rows, err := arrange(len(p.Charts), p.Columns)
	if err != nil {
		return drawing{}, err
	}
	var cell point
	for _, c := range p.Charts {
		size, err := c.measure(point{280, 240})
		if err != nil {
			return drawing{}, err
		}
		cell = point{max(cell.x, size.x), max(cell.y, size.y)}
	}
	size := point{
		max(float64(columns)*cell.x, textWidth(p.Title, titleSize)+2*margin),
		float64(rows)*cell.y + titleHeight(p.Title),
	}
	return drawing{size: size, paint: func(cv canvas) {
		top := drawTitle(cv, box{}, p.Title).top
		for i, c := range p.Charts {
			x, y := float64(i%columns)*cell.x, top+float64(i/columns)*cell.y
			c.paint(cv, box{x, y, x + cell.x, y + cell.y})
		}
	}}, checkSize(size)
}

// arrange lays out n cells in the given number of columns, or in a square.
func arrange(n, wanted int) (columns, rows int, err error) {
	if n <= 0 || wanted < 0 {
		return 0, 0, fmt.Errorf("%w: %d pictures in %d columns", ErrFigure, n, wanted)
	}
	columns = min(cmp.Or(wanted, int(math.Ceil(math.Sqrt(float64(n))))), n)
	return columns, ints.CeilDiv(n, columns), nil
}
