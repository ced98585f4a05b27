package ae

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/landmark"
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
	m.landmarks.Save(f)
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
	l, err := landmark.Load(f, net[0].Inputs())
	if err != nil {
		return nil, err
	}
	return newModel(c, net, history, l), nil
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
		if l.Bias, err = f.VectorOf(tensorName(i, len(net), "bias"), plan.units); err != nil {
			return nil, err
		}
		if l.Tied {
			l.Weights = net[plan.tiedTo].Weights
			continue
		}
		w, err := f.MatrixOf(tensorName(i, len(net), "weight"), plan.units, plan.inputs)
		if err != nil {
			return nil, err
		}
		l.Weights = nn.NewWeights(mat.PackT(w))
	}
	return net, nil
}
