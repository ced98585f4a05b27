package anomaly

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/modelfile"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/knn"
)

// Kind is that of a detector's model file.
const Kind = "detector"

// The names within the file.
const (
	keyConfig  = "config"
	keyAside   = "set_aside"
	keyCentre  = "centre"
	keyUnit    = "unit"
	keyJump    = "jump"
	keyNormal  = "normal_scores"
	keyRows    = "rows"
	keyFactor  = "whitening"
	keyMeasure = "measure"

	keyEstimator = "estimator" // where package pangolin's file has this one
)

// MarshalBinary returns the detector as a model file.
func (d *Detector) MarshalBinary() ([]byte, error) {
	f, err := d.File()
	if err != nil {
		return nil, err
	}
	return f.Encode()
}

// File returns the detector as a part for a larger model file.
func (d *Detector) File() (*modelfile.File, error) {
	f := modelfile.New(Kind)
	f.SetJSON(keyConfig, d.config)
	f.SetJSON(keyAside, d.aside)
	f.SetJSON(keyJump, d.scaling.jump)
	f.SetFloat64s(keyCentre, d.scaling.Centre)
	f.SetFloat64s(keyUnit, d.scaling.Unit)
	f.SetFloat64s(keyNormal, d.normal)
	f.SetMatrix(keyRows, d.rows)
	if d.whitening != nil {
		f.SetFloat64s(keyFactor, d.whitening.factor)
	}
	if d.config.Measure == nil {
		return f, nil
	}
	data, err := d.config.Measure.MarshalBinary()
	if err != nil {
		return nil, err
	}
	measure, err := modelfile.Decode(data)
	if err != nil {
		return nil, err
	}
	f.Nest(keyMeasure, measure)
	return f, nil
}

// Load reads a detector from the bytes of its file, such as those of a go:embed variable,
// and does not keep them. The file may be one that package pangolin or its command
// saved. If the detector rests on a [Measure], only pangolin.Load can read it.
func Load(data []byte) (*Detector, error) {
	f, err := modelfile.Decode(data)
	if err == nil && f.Has(keyEstimator) {
		f, err = f.Inner(keyEstimator)
	}
	if err != nil {
		return nil, err
	}
	if f.Kind() != Kind {
		return nil, fmt.Errorf("%w: the file holds %.40q, not a detector", ErrKind, f.Kind())
	}
	return FromFile(f, func(*modelfile.File, int) (Measure, error) {
		return nil, fmt.Errorf("%w: this detector rests on another model, which needs pangolin.Load", ErrKind)
	})
}

// FromFile undoes File. It calls loadMeasure for any measure, which must take rows of the given width.
func FromFile(f *modelfile.File, loadMeasure func(f *modelfile.File, width int) (Measure, error)) (*Detector, error) {
	d := &Detector{workspaces: new(scratch.Pool[workspace])}
	var errCentre, errUnit, errNormal, err error
	d.scaling.Centre, errCentre = f.Float64s(keyCentre)
	d.scaling.Unit, errUnit = f.Float64s(keyUnit)
	d.normal, errNormal = f.Float64s(keyNormal)
	d.rows, err = f.Matrix(keyRows)
	if err := cmp.Or(errCentre, errUnit, errNormal, err, f.JSON(keyConfig, &d.config), f.JSON(keyAside, &d.aside), f.JSON(keyJump, &d.scaling.jump)); err != nil {
		return nil, err
	}
	if err := d.checkParts(); err != nil {
		return nil, fmt.Errorf("%w: %v", ErrDamaged, err)
	}

	if f.Has(keyFactor) {
		if d.whitening, err = d.loadWhitening(f); err != nil {
			return nil, err
		}
	}
	if f.Has(keyMeasure) {
		if f, err = f.Inner(keyMeasure); err == nil {
			d.config.Measure, err = loadMeasure(f, d.rows.Cols)
		}
	} else {
		d.index, err = knn.Fit(context.Background(), d.rows, knn.Config{Borrow: true})
	}
	if err != nil {
		return nil, err
	}
	d.callWitnesses()
	return d, nil
}

func (d *Detector) loadWhitening(f *modelfile.File) (*whitening, error) {
	factor, err := f.Float64s(keyFactor)
	if err != nil {
		return nil, err
	}
	if size := d.rows.Cols; size <= mostWhitened && len(factor) == size*size && !d.config.Plain && !f.Has(keyMeasure) {
		if w := newWhitening(factor, size); w.isSound() {
			return w, nil
		}
	}
	return nil, fmt.Errorf("%w: its whitening is invalid", ErrDamaged)
}

// checkParts checks that what was read from a file makes a detector.
func (d *Detector) checkParts() error {
	width := d.Width()
	if width == 0 || !d.scaling.suits(width) || d.scaling.jump < 1 || d.scaling.jump > farthest {
		return fmt.Errorf("the scaling of %d columns is invalid", width)
	}
	if err := d.config.check(width); err != nil {
		return err
	}
	if d.rows.Rows == 0 || d.rows.Cols != d.config.span()*width {
		return fmt.Errorf("it holds %d×%d values, for windows of %d×%d", d.rows.Rows, d.rows.Cols, d.config.span(), width)
	}
	if slices.ContainsFunc(d.rows.Data, func(z float32) bool { return !(-farthest <= z && z <= farthest) }) {
		return fmt.Errorf("a row has a value beyond %g", farthest)
	}
	if len(d.normal) == 0 || slices.ContainsFunc(d.normal, isNotFinite) || !slices.IsSorted(d.normal) {
		return fmt.Errorf("its %d normal scores are not finite and in order", len(d.normal))
	}
	return nil
}
