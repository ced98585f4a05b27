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
func tensorName(layer, encoderLayers int, part string) string {
	if layer < encoderLayers {
		return fmt.Sprintf("encoder.%d.%s", layer, part)
	}
	return fmt.Sprintf("decoder.%d.%s", layer-encoderLayers, part)
}

// MarshalBinary returns the model as a safetensors file, which Load reads.
func (m *Model) MarshalBinary() ([]byte, error) { return m.File().Encode() }

// File returns the model as a part for a larger model file.
func (m *Model) File() *modelfile.File {
	f := modelfile.New(fileKind)
	if m.config.Kind == Imported {
		f.SetJSON(stackKey, m.stack)
	} else {
		f.SetJSON("config", m.config)
		f.SetJSON("history", m.history)
		m.landmarks.Save(f)
	}
	for i, l := range m.net {
		f.SetVector(tensorName(i, len(m.config.Hidden), "bias"), l.Bias)
		if !l.Tied {
			f.SetMatrix(tensorName(i, len(m.config.Hidden), "weight"), l.Matrix())
		}
	}
	return f
}

// Load reads what MarshalBinary wrote. The model keeps no reference to data.
func Load(data []byte) (*Model, error) {
	f, err := modelfile.Decode(data, fileKind)
	if err != nil {
		return nil, err
	}
	return fromFile(f)
}

// FromFile undoes File, for a model with the given cap on its threads.
func FromFile(f *modelfile.File, workers int) (*Model, error) {
	if f.Kind() != fileKind {
		return nil, fmt.Errorf("%w: the file holds a %q, and not an auto-encoder", ErrKind, f.Kind())
	}
	m, err := fromFile(f)
	if err != nil {
		return nil, err
	}
	return m.WithWorkers(workers), nil
}

func fromFile(f *modelfile.File) (*Model, error) {
	if f.Has(stackKey) {
		return loadImported(f)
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
	outputBias, err := f.Vector(tensorName(len(net)-1, len(c.Hidden), "bias"))
	if err != nil {
		return nil, err
	}
	for i, plan := range c.plan(len(outputBias)) {
		l := &net[i]
		l.Activation, l.Tied = plan.activation.kernel(), plan.tiedTo >= 0
		if l.Bias, err = f.VectorOf(tensorName(i, len(c.Hidden), "bias"), plan.units); err != nil {
			return nil, err
		}
		if l.Tied {
			l.Weights = net[plan.tiedTo].Weights
			continue
		}
		w, err := f.Viewing().MatrixOf(tensorName(i, len(c.Hidden), "weight"), plan.units, plan.inputs)
		if err != nil {
			return nil, err
		}
		l.Weights = nn.NewWeights(mat.PackT(w))
	}
	return net, nil
}
