package plot

import (
	"fmt"
	"math"
)

// mostScores bounds the points of each colour in a chart of scores.
const mostScores = 5000

// Scores charts each row's anomaly score against the threshold. Anomalous, unless nil, says
// which rows truly are anomalies, and colours them; otherwise the flagged rows are
// coloured. A long run is thinned to the highest score in each stretch, so no peak is
// lost. The scale is logarithmic if the scores are positive and some are far above the threshold.
func Scores(scores []float64, threshold float64, anomalous []bool) (Chart, error) {
	if anomalous != nil && len(anomalous) != len(scores) {
		return Chart{}, fmt.Errorf("%w: %d labels for %d scores", ErrFigure, len(anomalous), len(scores))
	}
	usual, strange := Series{Name: "not flagged", Mark: Points}, Series{Name: "flagged", Mark: Points}
	if anomalous != nil {
		usual.Name, strange.Name = "normal", "anomaly"
	}
	flagged := 0
	for i, score := range scores {
		if score > threshold {
			flagged++
		}
		s := &usual
		if anomalous == nil && score > threshold || anomalous != nil && anomalous[i] {
			s = &strange
		}
		if !math.IsNaN(score) {
			s.X, s.Y = append(s.X, float64(i)), append(s.Y, score)
		}
	}
	line := Series{Name: "threshold", X: []float64{0, float64(max(len(scores)-1, 1))}, Y: []float64{threshold, threshold}, Muted: true}
	c := Chart{
		Title:  fmt.Sprintf("%d of %d rows score above %.4g", flagged, len(scores), threshold),
		X:      Axis{Label: "row", Scale: Count},
		Y:      Axis{Label: "score"},
		Series: []Series{usual.peaks(mostScores), strange.peaks(mostScores), line},
		Width:  900,
	}
	if all := spanOf(scores, line.Y); all.lo > 0 && all.hi > 5*threshold {
		c.Y.Scale = Log
	}
	return c, nil
}

// peaks cuts s into at most n stretches, and keeps the highest point of each.
func (s Series) peaks(n int) Series {
	kept, size := s, len(s.Y)/n+1
	kept.X, kept.Y = nil, nil
	for lo := 0; lo < len(s.Y); lo += size {
		best := lo
		for i := lo; i < min(lo+size, len(s.Y)); i++ {
			if s.Y[i] > s.Y[best] {
				best = i
			}
		}
		kept.X, kept.Y = append(kept.X, s.X[best]), append(kept.Y, s.Y[best])
	}
	return kept
}
