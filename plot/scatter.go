package plot

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/natural"
	"github.com/pangolin-ml/pangolin/mat"
)

// Embedding charts codes as points, in a colour for each label. Labels may be
// nil. Codes of more than two values are shown on the plane of their first two
// principal components.
func Embedding(codes mat.Matrix, labels []string) (Chart, error) {
	if err := (Features{}).check(codes); err != nil {
		return Chart{}, err
	}
	p, err := codePlane(codes)
	if err != nil {
		return Chart{}, err
	}
	c := p.chart("Codes")
	x, y := p.project(codes)
	c.Series, err = Scatter(x, y, labels)
	return c, err
}

// Scatter groups points into a series for each label, in the labels' order as
// numbers or else as text. If there are more labels than colours, the rarest
// share one grey series. Nil labels give a single series.
func Scatter(x, y []float64, labels []string) ([]Series, error) {
	if len(x) != len(y) || labels != nil && len(labels) != len(x) {
		return nil, fmt.Errorf("%w: %d values of x, %d of y and %d labels", ErrFigure, len(x), len(y), len(labels))
	}
	if labels == nil {
		return []Series{{X: x, Y: y, Mark: Points}}, nil
	}

	count := make(map[string]int)
	for _, l := range labels {
		count[l]++
	}
	names := slices.SortedFunc(maps.Keys(count), func(a, b string) int {
		return cmp.Or(count[b]-count[a], natural.Compare(a, b))
	})
	names = names[:min(len(names), len(palette))]
	slices.SortFunc(names, natural.Compare)

	var series []Series
	for _, name := range names {
		series = append(series, Series{Name: cmp.Or(name, "(none)"), Mark: Points})
	}
	if rest := len(count) - len(names); rest > 0 {
		series = append(series, Series{Name: fmt.Sprintf("%d more", rest), Mark: Points, Muted: true})
	}
	for i, l := range labels {
		s := &series[len(series)-1]
		if k := slices.Index(names, l); k >= 0 {
			s = &series[k]
		}
		s.X, s.Y = append(s.X, x[i]), append(s.Y, y[i])
	}
	return series, nil
}
