package pangolin

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"os"
	"slices"

	"github.com/pangolin-ml/pangolin/anomaly"
	"github.com/pangolin-ml/pangolin/energy"
	"github.com/pangolin-ml/pangolin/internal/atomicfile"
	"github.com/pangolin-ml/pangolin/internal/hugepage"
	"github.com/pangolin-ml/pangolin/internal/modelfile"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mtc"
	"github.com/pangolin-ml/pangolin/parzen"
	"github.com/pangolin-ml/pangolin/tangentdist"
)

// The model file's kind, and the names within it.
const (
	fileKind     = "model"
	keySchema    = "data"
	keyOrigin    = "scaling.origin"
	keyShift     = "scaling.shift"
	keySpread    = "scaling.spread"
	keyMeans     = "scaling.mean"
	keyEstimator = "estimator"
)

// MarshalBinary returns the model as one safetensors file, which [Load] reads.
func (m *Model) MarshalBinary() ([]byte, error) {
	f, err := m.file()
	if err != nil {
		return nil, err
	}
	return f.Encode()
}

// Save writes the model to path. If it fails, a file already there is unharmed.
func (m *Model) Save(path string) error {
	f, err := m.file()
	if err != nil {
		return err
	}
	return atomicfile.Write(path, f.Write)
}

func (m *Model) file() (*modelfile.File, error) {
	estimator, err := m.estimator.file()
	if err != nil {
		return nil, err
	}
	f := modelfile.New(fileKind)
	f.SetJSON(keySchema, m.schema)
	f.SetFloat64s(keyOrigin, m.scaler.origin)
	f.SetVector(keyShift, m.scaler.shift)
	f.SetVector(keySpread, m.scaler.spread)
	if m.means != nil {
		f.SetFloat64s(keyMeans, m.means)
	}
	f.Nest(keyEstimator, estimator)
	return f, nil
}

// LoadFile reads the model that [Model.Save] wrote to path.
func LoadFile(path string) (*Model, error) {
	data, err := readFile(path)
	if err != nil {
		return nil, err
	}
	m, err := load(data, modelfile.Adopt)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// readFile is os.ReadFile, into memory that suits a model of hundreds of megabytes.
func readFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > math.MaxInt-bytes.MinRead {
		return nil, fmt.Errorf("%s has %d bytes, more than this machine can address", path, info.Size())
	}
	data := bytes.NewBuffer(hugepage.Make[byte](0, int(info.Size())+bytes.MinRead))
	_, err = data.ReadFrom(f)
	return data.Bytes(), err
}

// Load reads a model from the bytes of its file, such as those of a go:embed
// variable. It does not keep them.
func Load(data []byte) (*Model, error) { return load(data, modelfile.Decode) }

func load(data []byte, decode func([]byte, ...string) (*modelfile.File, error)) (*Model, error) {
	f, err := decode(data, fileKind)
	if err != nil {
		return nil, err
	}
	return fromFile(f, loadEstimator)
}

// A loader restores the estimator of m, which has its schema and scaler.
type loader func(m *Model, f *modelfile.File) (estimator, error)

func fromFile(f *modelfile.File, loadEstimator loader) (*Model, error) {
	var s schema
	if err := f.JSON(keySchema, &s); err != nil {
		return nil, err
	}
	scaler, err := loadScaler(f)
	if err != nil {
		return nil, err
	}
	m := newModel(s, scaler)
	if m.means, err = loadMeans(f, m.Width()); err != nil {
		return nil, err
	}
	inner, err := f.Inner(keyEstimator)
	if err := cmp.Or(err, damaged(s.check(m.Width()))); err != nil {
		return nil, err
	}
	if m.estimator, err = loadEstimator(m, inner); err != nil {
		return nil, err
	}
	classes := 0
	if c, ok := m.estimator.(classifier); ok {
		classes = c.Classes()
	}
	if classes != len(s.Classes) {
		return nil, fmt.Errorf("%w: it names %d of %d classes", ErrDamaged, len(s.Classes), classes)
	}
	return m, nil
}

func loadEstimator(m *Model, f *modelfile.File) (estimator, error) {
	switch f.Kind() {
	case anomaly.Kind:
		return loadDetector(m, f)
	case mtc.Kind:
		return loadTuned(m, f)
	case knn.IndexKind:
		return loadIndex(m, f)
	case knn.ClassifierKind:
		return loadVoter(m, f)
	case tangentdist.Kind:
		return loadTangentVoter(m, f)
	case parzen.Kind, parzen.ClassifierKind:
		return loadGaussians(m, f)
	}
	return loadNetwork(m, f)
}

// loadNetwork loads the estimators that can lend their tangents to another.
func loadNetwork(m *Model, f *modelfile.File) (estimator, error) {
	if f.Kind() == energy.Kind {
		return loadPotential(m, f)
	}
	return loadEncoder(m, f)
}

// damaged restates a fault that was found in a file.
func damaged(err error) error {
	if err != nil {
		return fmt.Errorf("%w: %v", ErrDamaged, err)
	}
	return nil
}

func loadScaler(f *modelfile.File) (*scaler, error) {
	origin, errOrigin := f.Float64s(keyOrigin)
	shift, errShift := f.Vector(keyShift)
	spread, errSpread := f.Vector(keySpread)
	if err := cmp.Or(errOrigin, errShift, errSpread); err != nil {
		return nil, err
	}
	if len(origin) == 0 || len(shift) != len(origin) || len(spread) != len(origin) {
		return nil, fmt.Errorf("%w: the parts of the scaling differ in width", ErrDamaged)
	}
	for j, v := range spread {
		if overflows(origin[j]) || overflows(float64(shift[j])) || overflows(float64(v)) || v != 0 && v < leastSpread {
			return nil, fmt.Errorf("%w: the scaling of column %d is invalid", ErrDamaged, j)
		}
	}
	return newScaler(origin, shift, spread), nil
}

func loadMeans(f *modelfile.File, width int) ([]float64, error) {
	if !f.Has(keyMeans) {
		return nil, nil
	}
	means, err := f.Float64s(keyMeans)
	if err == nil && (len(means) != width || slices.ContainsFunc(means, math.IsNaN)) {
		err = fmt.Errorf("%w: the columns' means are invalid", ErrDamaged)
	}
	return means, err
}
