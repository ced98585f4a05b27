package pangolin

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/enum"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
)

// Scaling says how values are mapped before an estimator sees them. A table is
// scaled column by column, and an image's pixels all together. A column that
// never varied maps to 0, and is reconstructed and sampled as that constant.
//
// As text it is "auto", "none", "standard" or "unit".
type Scaling int

// The values of Scaling.
const (
	ScaleAuto     Scaling = iota // ScaleUnit for images, and otherwise ScaleStandard; but see KNN
	ScaleNone                    // as they are
	ScaleStandard                // to mean 0 and standard deviation 1
	ScaleUnit                    // to least 0 and greatest 1
)

var scalings = enum.Names[Scaling]{Setting: "scaling", Values: []string{"auto", "none", "standard", "unit"}}

// String returns the scaling's name.
func (s Scaling) String() string { return scalings.String(s) }

// MarshalText implements [encoding.TextMarshaler].
func (s Scaling) MarshalText() ([]byte, error) { return scalings.Marshal(s) }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *Scaling) UnmarshalText(text []byte) error { return scalings.Unmarshal(s, text) }

// usualScaling is what ScaleAuto stands for with most methods.
func usualScaling(data *dataset.Data) Scaling {
	if data.Shape.IsZero() {
		return ScaleStandard
	}
	return ScaleUnit
}

// A scaler maps the value v of column j to z = (v − origin[j] − shift[j]) / spread[j].
//
// The centre is kept in two parts so that a large one loses nothing to float32,
// and so that the training rows' own least and greatest values map to exactly
// 0 and at most 1.
type scaler struct {
	origin []float64 // that of the training data
	shift  []float32
	spread []float32 // 0 for a constant column, which is only shifted

	scale   []float32 // 1/spread, or 1
	bare    centre    // for rows that have no origin
	stretch *stretch  // from scaled units to the input's

	logJacobian float64 // Σ log scale, which brings a log-density to the input's units
}

// leastSpread is the smallest whose reciprocal float32 holds with room to spare.
const leastSpread = 0x1p-126

func newScaler(origin []float64, shift, spread []float32) *scaler {
	s := &scaler{origin: origin, shift: shift, spread: spread, scale: make([]float32, len(spread))}
	for j, v := range spread {
		s.scale[j] = 1
		if v != 0 {
			s.scale[j] = 1 / v
		}
		s.logJacobian += math.Log(float64(s.scale[j]))
	}
	s.stretch = newStretch(spread)
	s.bare = s.centreFrom(make([]float64, len(shift)))
	return s
}

// fitScaler returns the scaler of the given kind, which is not ScaleAuto, for finite data.
func fitScaler(ctx context.Context, data *dataset.Data, weights []float64, kind Scaling) (*scaler, error) {
	origin := make([]float64, data.X.Cols)
	copy(origin, data.Origin)
	shift, spread := make([]float32, len(origin)), make([]float32, len(origin))
	if kind == ScaleNone {
		for j := range origin {
			shift[j], spread[j] = float32(-origin[j]), 1
		}
		return newScaler(origin, shift, spread), nil
	}

	columns, err := summarise(ctx, data.X, weights)
	if err != nil {
		return nil, err
	}
	if !data.Shape.IsZero() {
		pool(columns, origin)
	}
	for j, c := range columns {
		if kind == ScaleUnit {
			shift[j], spread[j] = float32(c.least), float32(c.greatest-c.least)
		} else {
			shift[j], spread[j] = float32(c.mean), float32(math.Sqrt(c.variance))
		}
		switch {
		case c.greatest-c.least > math.MaxFloat32:
			return nil, fmt.Errorf("%w: %s spans more than float32 can hold", ErrValue, describeColumn(data.Columns, j))
		case spread[j] < leastSpread, c.isRoundingNoise(origin[j]):
			spread[j] = 0
		}
	}
	return newScaler(origin, shift, spread), nil
}

// A centre is the point that scales to 0, relative to some origin.
type centre struct {
	shift []float32
	rest  []float32 // what float32 could not hold of shift, scaled; nil if nothing
}

func (s *scaler) centreFrom(origin []float64) centre {
	c := centre{make([]float32, len(origin)), make([]float32, len(origin))}
	for j := range origin {
		exact := s.origin[j] - origin[j] + float64(s.shift[j])
		c.shift[j] = float32(exact)
		c.rest[j] = float32((exact - float64(c.shift[j])) * float64(s.scale[j]))
	}
	if allZero(c.rest) {
		c.rest = nil
	}
	return c
}

// apply sets z to the scaled rows of x, which have the origin that c is relative to.
func (s *scaler) apply(z, x mat.Matrix, c centre) {
	asm.ShiftScale(z.Block(), x.Block(), c.shift, s.scale)
	if c.rest != nil {
		asm.Combine(z.Block(), 1, z.Block(), -1, asm.Repeat(c.rest, z.Rows))
	}
}

// invert undoes apply, in place, given a centre's shift.
func (s *scaler) invert(z mat.Matrix, shift []float32) error {
	asm.ScaleShift(z.Block(), z.Block(), s.spread, shift)
	if _, j, found := check.NonFinite(z); found {
		return fmt.Errorf("%w: in column %d, a result is too large for float32", ErrValue, j)
	}
	return nil
}

// exactCentre returns the row that scales to 0.
func (s *scaler) exactCentre() []float64 {
	centre := slices.Clone(s.origin)
	for j, v := range s.shift {
		centre[j] += float64(v)
	}
	return centre
}

// dataOrigin returns a copy of the origin in the form that [dataset.Data] has it.
func (s *scaler) dataOrigin() []float64 {
	if allZero(s.origin) {
		return nil
	}
	return slices.Clone(s.origin)
}

func allZero[T float32 | float64](values []T) bool {
	return !slices.ContainsFunc(values, func(v T) bool { return v != 0 })
}
