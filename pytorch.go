package pangolin

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/io/safetensors"
)

// ImportConfig says what a PyTorch file does not. Only Stack.Activations is required.
type ImportConfig struct {
	Stack   ae.Stack
	Columns []string      // the names of the inputs, by which they are found in data files
	Shape   dataset.Shape // the inputs are images
}

// Import returns the auto-encoder, or the bare encoder, in a safetensors file of
// PyTorch's Linear layers. It does not keep the bytes.
//
// If the file has tensors named mean and std, each of one value or one for each input,
// the layers get (x − mean) / std, and reconstructions return to the units of x.
func Import(file []byte, c ImportConfig) (*Model, error) {
	f, err := safetensors.Decode(file)
	if err != nil {
		return nil, fmt.Errorf("%w: %w; save the state_dict with safetensors.torch.save_file", ErrDamaged, err)
	}
	if f.Metadata["format"] == "pangolin" {
		return nil, fmt.Errorf("%w: it is a Pangolin model already", ErrKind)
	}
	s := schema{Columns: slices.Clone(c.Columns), Shape: c.Shape, Scaling: ScaleNone}
	mean, std := takeTensor(f, "mean"), takeTensor(f, "std")
	if mean != nil || std != nil {
		s.Scaling = ScaleStandard
	}
	network, err := ae.Import(f.Tensors, c.Stack)
	if err != nil {
		return nil, err
	}
	if !s.Shape.IsZero() {
		s.Shape.Channels = cmp.Or(s.Shape.Channels, 1)
	}
	scaler, err := givenScaler(mean, std, network.Width())
	if err := cmp.Or(err, s.check(network.Width())); err != nil {
		return nil, err
	}
	m := newModel(s, scaler)
	if mean != nil && !s.centresOnMeans() {
		m.means = scaler.exactCentre()
	}
	m.estimator = encoder{network}
	return m, nil
}

// takeTensor removes a tensor from f and returns its values, or nil if there is none.
func takeTensor(f *safetensors.File, name string) []float64 {
	t, ok := f.Tensors[name]
	if !ok {
		return nil
	}
	delete(f.Tensors, name)
	return t.Float64s()
}

// givenScaler returns the scaler for (x − mean) / std. Nil stands for 0 and 1.
func givenScaler(mean, std []float64, width int) (*scaler, error) {
	if mean == nil {
		mean = []float64{0}
	}
	if std == nil {
		std = []float64{1}
	}
	if len(mean) != 1 && len(mean) != width || len(std) != 1 && len(std) != width {
		return nil, fmt.Errorf("%w: mean and std have %d and %d values, for %d inputs", ErrShape, len(mean), len(std), width)
	}
	origin, shift, spread := make([]float64, width), make([]float32, width), make([]float32, width)
	for j := range width {
		centre, unit := mean[j%len(mean)], std[j%len(std)]
		if overflows(centre) || overflows(unit) || unit < leastSpread {
			return nil, fmt.Errorf("%w: input %d has a mean of %g and a std of %g", ErrValue, j, centre, unit)
		}
		// Far from 0, float32 would leave few bits for the differences.
		if spread[j] = float32(unit); math.Abs(centre) > 256*unit {
			origin[j] = centre
		} else {
			shift[j] = float32(centre)
		}
	}
	return newScaler(origin, shift, spread), nil
}
