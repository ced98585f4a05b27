package ae

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/modelfile"
	"github.com/pangolin-ml/pangolin/internal/nn"
	"github.com/pangolin-ml/pangolin/mat"
)

const fileKind = "autoencoder"

// tensorName follows PyTorch's names for two sequences of Linear layers.
func tensorName(layer, layers int, part string) string {
	return fmt.Sprintf("%s.%d.%s", []string{"encoder", "decoder"}[2*layer/layers], layer%(layers/2), part)
}

// MarshalBinary returns the model as a safetensors file, which Load reads.
func (m *Model) MarshalBinary() ([]byte, error) {
	f := modelfile.New(fileKind)
	f.SetJSON("config", m.config)
	f.SetJSON("history", m.history)
	f.SetMatrix("landmark.means", m.landmarks.means)
	f.SetVector("landmark.sizes", m.landmarks.sizes)
	f.SetVector("landmark.radii", m.landmarks.radii)
	for i, l := range m.net {
		f.SetVector(tensorName(i, len(m.net), "bias"), l.Bias)
		if !l.Tied {
			f.SetMatrix(tensorName(i, len(m.net), "weight"), l.Matrix())
		}
	}
	return f.Encode()
}

// Load reads what MarshalBinary wrote. The model keeps no reference to data.
func Load(data []byte) (*Model, error) {
	f, err := modelfile.Decode(data, fileKind)
	if err != nil {
		return nil, err
	}
	var (
		c       Config
		history []Epoch
	)
	if err := cmp.Or(f.JSON("config", &c), f.JSON("history", &history)); err != nil {
		return nil, err
	}
	if c.checkRanges() != nil || len(c.Hidden) == 0 || c.Activation == 0 || c.Code == 0 || c.Output == 0 || c.Dim > slices.Min(c.Hidden) {
		return nil, fmt.Errorf("%w: its settings are incomplete or out of range", modelfile.ErrDamaged)
	}
	net, err := loadNetwork(f, &c)
	if err != nil {
		return nil, err
	}
	if c.Dim > net[0].Inputs() {
		return nil, fmt.Errorf("%w: its Dim exceeds its width", modelfile.ErrDamaged)
	}
	l, err := loadLandmarks(f, net[0].Inputs())
	if err != nil {
		return nil, err
	}
	return newModel(c, net, history, l), nil
}

func loadLandmarks(f *modelfile.File, cols int) (landmarks, error) {
	means, err := f.Matrix("landmark.means")
	sizes, sizesErr := loadVector(f, "landmark.sizes", means.Rows)
	radii, radiiErr := loadVector(f, "landmark.radii", means.Rows)
	if err := cmp.Or(err, checkTensor("landmark.means", means, means.Rows, cols), sizesErr, radiiErr); err != nil {
		return landmarks{}, err
	}
	if slices.Min(sizes) < 1 || slices.Min(radii) < 0 {
		return landmarks{}, fmt.Errorf("%w: a landmark's size or radius is out of range", modelfile.ErrDamaged)
	}
	return landmarks{means, sizes, radii}, nil
}

func loadNetwork(f *modelfile.File, c *Config) (network, error) {
	net := make(network, 2*len(c.Hidden))
	outputBias, err := f.Vector(tensorName(len(net)-1, len(net), "bias"))
	if err != nil {
		return nil, err
	}
	for i, plan := range c.plan(len(outputBias)) {
		l := &net[i]
		l.Activation, l.Tied = plan.activation.kernel(), plan.tiedTo >= 0
		if l.Bias, err = loadVector(f, tensorName(i, len(net), "bias"), plan.units); err != nil {
			return nil, err
		}
		if l.Tied {
			l.Weights = net[plan.tiedTo].Weights
			continue
		}
		name := tensorName(i, len(net), "weight")
		w, err := f.Matrix(name)
		if err := cmp.Or(err, checkTensor(name, w, plan.units, plan.inputs)); err != nil {
			return nil, err
		}
		l.Weights = nn.NewWeights(mat.PackT(w))
	}
	return net, nil
}

func loadVector(f *modelfile.File, name string, length int) ([]float32, error) {
	v, err := f.Vector(name)
	return v, cmp.Or(err, checkTensor(name, mat.RowVector(v), 1, length))
}

func checkTensor(name string, m mat.Matrix, rows, cols int) error {
	if m.Rows != rows || m.Cols != cols || rows == 0 || cols == 0 {
		return fmt.Errorf("%w: %s is %d×%d, where its settings need %d×%d", modelfile.ErrDamaged, name, m.Rows, m.Cols, rows, cols)
	}
	if _, _, found := check.NonFinite(m); found {
		return fmt.Errorf("%w: %s is not finite", modelfile.ErrDamaged, name)
	}
	return nil
}
