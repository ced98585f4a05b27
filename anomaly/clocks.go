package anomaly

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/mat"
)

// A clock is a time, an id or a counter. It never returns to the values that training saw,
// so it would get every later row flagged, and the detector ignores it. A measurement by which
// a table is sorted climbs too, and must count. So it takes more than climbing to make a clock.

// clockUnit is so large that every value scales to 0.
const clockUnit = math.MaxFloat64

// Clocks returns the columns that d ignores, because they were times, ids or counters in
// its training rows. Rows must still hold them.
func (d *Detector) Clocks() (columns []int) {
	for j := range d.Width() {
		if d.isClock(j) {
			columns = append(columns, j)
		}
	}
	return columns
}

func (d *Detector) isClock(j int) bool { return d.scaling.Unit[j] == clockUnit }

// findClocks returns those of x, unless that would leave no column.
func findClocks(x mat.Matrix, c Config) (clocks []int) {
	if c.KeepClocks || c.Measure != nil {
		return nil
	}
	var doubtful []int
	for _, j := range Climbing(x) {
		even, signs := stepsEvenly(x, j), 0
		for _, sign := range []bool{even || spreadsEvenly(x, j), c.Columns != nil && namesAClock(c.Columns[j]), isUnixTime(x, j, c.Origin)} {
			if sign {
				signs++
			}
		}
		if signs >= 2 || c.Window > 0 && (even || !levelsOff(x, j)) { // a series is sorted by nothing but time
			clocks = append(clocks, j)
		} else if even {
			doubtful = append(doubtful, j)
		}
	}
	// Even steps come from a counter, or from an experiment's sweep, which some other column would follow.
	if len(doubtful) == 1 && !isFollowed(x, slices.Concat(clocks, doubtful)) {
		clocks = append(clocks, doubtful...)
	}
	if len(clocks) == x.Cols {
		return nil
	}
	return clocks
}

// stopClocks returns x with 0 in those columns, so that they play no part in training.
func stopClocks(x mat.Matrix, clocks []int) mat.Matrix {
	if clocks == nil {
		return x
	}
	x = x.Clone()
	for i := range x.Rows {
		for _, j := range clocks {
			x.Set(i, j, 0)
		}
	}
	return x
}

// stepsEvenly reports whether the steps of column j are more alike than sorting can make them. The
// gaps between sorted measurements are at best exponential, with a ninth decile 22 times the first.
func stepsEvenly(x mat.Matrix, j int) bool {
	steps := make([]float64, x.Rows-1)
	for i := range steps {
		steps[i] = math.Abs(float64(x.At(i+1, j)) - float64(x.At(i, j)))
	}
	slices.Sort(steps)
	short, long := steps[len(steps)/10], steps[len(steps)-1-len(steps)/10]
	mostRatio := min(5, float64(x.Rows)/10) // few steps can be alike by chance
	return short > 0 && long <= mostRatio*short
}

// spreadsEvenly reports whether column j is near each quarter of its way after that quarter of the
// rows, as the times of random events are, and measurements that have a peak are not.
func spreadsEvenly(x mat.Matrix, j int) bool {
	return !slices.ContainsFunc([]float64{0.25, 0.5, 0.75}, func(share float64) bool {
		return math.Abs(wayAfter(x, j, share)-share) > 0.08
	})
}

// levelsOff reports whether column j has all but stopped in the last quarter of the rows,
// as a temperature does after a warm-up. Later rows should then stay where it ended.
func levelsOff(x mat.Matrix, j int) bool { return wayAfter(x, j, 0.75) > 0.95 }

// wayAfter returns the share of its way that column j has gone after that share of the rows.
func wayAfter(x mat.Matrix, j int, share float64) float64 {
	at := func(share float64) float64 { return float64(x.At(int(share*float64(x.Rows-1)), j)) }
	return (at(share) - at(0)) / (at(1) - at(0))
}

// isUnixTime reports whether column j could count seconds, or any finer unit, from 1970 to some years of this century.
func isUnixTime(x mat.Matrix, j int, origin []float64) bool {
	first, last := float64(x.At(0, j)), float64(x.At(x.Rows-1, j))
	least := min(first, last)
	if origin != nil {
		least += origin[j]
	}
	return least >= 1e9 && math.Abs(last-first) < least/4
}

// namesAClock reports whether a word of a name such as event_time or rowID says so.
func namesAClock(name string) bool {
	var words strings.Builder
	previous := ' '
	for _, r := range name {
		if !unicode.IsLetter(r) || unicode.IsUpper(r) && unicode.IsLower(previous) {
			words.WriteByte(' ')
		}
		if previous = r; unicode.IsLetter(r) {
			words.WriteRune(unicode.ToLower(r))
		}
	}
	clockWords := strings.Fields("time timestamp ts date datetime epoch uptime elapsed tick id index idx row serial seq sequence counter")
	return slices.ContainsFunc(strings.Fields(words.String()), func(word string) bool { return slices.Contains(clockWords, word) })
}

// isFollowed reports whether a row's place in x tells most of the variance of some column, other than the given ones.
func isFollowed(x mat.Matrix, except []int) bool {
	const stretches, most = 8, 0.7
	for j := range x.Cols {
		if slices.Contains(except, j) {
			continue
		}
		// Sums are taken about the first row, so that a large mean cancels nothing.
		var sum, squares, explained float64
		for k := range stretches {
			lo, hi := par.Split(x.Rows, stretches, k)
			part := 0.0
			for i := lo; i < hi; i++ {
				d := float64(x.At(i, j)) - float64(x.At(0, j))
				part, squares = part+d, squares+float64(d*d)
			}
			sum, explained = sum+part, explained+part*part/float64(hi-lo)
		}
		if ofMean := sum * sum / float64(x.Rows); explained-ofMean > most*(squares-ofMean) {
			return true
		}
	}
	return false
}
