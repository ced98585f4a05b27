package dataset

import (
	"fmt"
	"math"
	"slices"
)

// Fill says what replaces a missing value. As text, such as a flag's value,
// it is "none", "mean", "previous" or "zero".
type Fill uint8

// The values of Fill.
const (
	FillNone     Fill = iota // a missing value is an error
	FillMean                 // the column's mean; in batches, its mean so far; or Options.Means
	FillPrevious             // the value above; at the top, the column's first, or Options.Means
	FillZero
)

func fillNames() []string { return []string{"none", "mean", "previous", "zero"} }

// MarshalText implements [encoding.TextMarshaler].
func (f Fill) MarshalText() ([]byte, error) {
	if f > FillZero {
		return nil, fmt.Errorf("%w: Fill %d", ErrOption, f)
	}
	return []byte(fillNames()[f]), nil
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (f *Fill) UnmarshalText(text []byte) error {
	i := slices.Index(fillNames(), string(text))
	if i < 0 {
		return fmt.Errorf("%w: fill must be one of %q, not %q", ErrOption, fillNames(), text)
	}
	*f = Fill(i)
	return nil
}

// A filler replaces the NaNs in one batch after another.
type filler struct {
	method  Fill
	means   []float64 // unless nil, they stand in for the columns' history
	columns []columnHistory
	filled  int
}

type columnHistory struct {
	count, sum float64
	previous   float64
}

// fill reports false, with the column, if it has nothing to fill one from.
func (f *filler) fill(d *Data) (column int, ok bool) {
	if f.method == FillNone {
		return 0, true
	}
	if f.columns == nil {
		f.columns = make([]columnHistory, d.X.Cols)
		for j, mean := range f.means {
			f.columns[j] = columnHistory{count: 1, sum: mean, previous: mean}
		}
	}
	if f.means == nil {
		f.observe(d)
	}
	for i := range d.X.Rows {
		for j := range f.columns {
			c := &f.columns[j]
			if v := d.At(i, j); !math.IsNaN(v) {
				c.previous = v
				continue
			}
			var v float64
			switch {
			case f.method == FillZero:
			case c.count == 0:
				return j, false
			case f.method == FillMean:
				v = c.sum / c.count
			default:
				v = c.previous
			}
			d.X.Set(i, j, float32(v-d.origin(j)))
			f.filled++
		}
	}
	return 0, true
}

func (f *filler) observe(d *Data) {
	for i := range d.X.Rows {
		for j := range f.columns {
			if c, v := &f.columns[j], d.At(i, j); !math.IsNaN(v) {
				if c.count == 0 {
					c.previous = v
				}
				c.count++
				c.sum += v
			}
		}
	}
}

func (f *filler) notes() []string {
	if f.filled == 0 {
		return nil
	}
	return []string{fmt.Sprintf("missing values filled: %d", f.filled)}
}
