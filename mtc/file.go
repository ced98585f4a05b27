package mtc

import (
	"cmp"
	"fmt"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/enum"
	"github.com/pangolin-ml/pangolin/internal/modelfile"
	"github.com/pangolin-ml/pangolin/internal/nn"
	"github.com/pangolin-ml/pangolin/mat"
)

// Kind names the model in its file.
const Kind = "mtc"

// tensorName follows PyTorch's names for a sequence of Linear layers, of which the last gives the logits.
func tensorName(layer int, part string) string { return fmt.Sprintf("layers.%d.%s", layer, part) }

// MarshalBinary returns the model as a safetensors file, which Load reads.
func (m *Model) MarshalBinary() ([]byte, error) { return m.File().Encode() }

// File returns the model as a part for a larger model file.
func (m *Model) File() *modelfile.File {
	f := modelfile.New(Kind)
	var activations []string
	for i, l := range m.net {
		activations = append(activations, enum.Activations.String(l.Activation))
		f.SetMatrix(tensorName(i, "weight"), l.Matrix())
		f.SetVector(tensorName(i, "bias"), l.Bias)
	}
	f.SetJSON("activations", activations)
	f.SetJSON("config", m.config)
	f.SetJSON("history", m.history)
	return f
}

// Load reads what MarshalBinary wrote. The model keeps no reference to data.
func Load(data []byte) (*Model, error) {
	f, err := modelfile.Decode(data, Kind)
	if err != nil {
		return nil, err
	}
	return FromFile(f, 0)
}

// FromFile undoes File, for a model with the given cap on its threads.
func FromFile(f *modelfile.File, workers int) (*Model, error) {
	var (
		c           = Config{Workers: workers}
		history     []Epoch
		activations []string
	)
	if err := cmp.Or(f.JSON("config", &c), f.JSON("history", &history), f.JSON("activations", &activations)); err != nil {
		return nil, err
	}
	if len(c.Hidden) == 0 || len(activations) != len(c.Hidden)+1 {
		return nil, fmt.Errorf("%w: it has %d activations for %d hidden layers", ErrDamaged, len(activations), len(c.Hidden))
	}
	var net nn.Network
	for i, name := range activations {
		w, err := f.Viewing().Matrix(tensorName(i, "weight"))
		if err != nil {
			return nil, err
		}
		bias, err := f.VectorOf(tensorName(i, "bias"), w.Rows)
		if err != nil {
			return nil, err
		}
		var activation asm.Activation
		if enum.Activations.Unmarshal(&activation, []byte(name)) != nil || min(w.Rows, w.Cols) < 1 || i > 0 && (w.Cols != net.Outputs() || w.Cols != c.Hidden[i-1]) {
			return nil, fmt.Errorf("%w: layer %d has an unknown activation, or the wrong shape", ErrDamaged, i)
		}
		net = append(net, nn.Layer{Weights: nn.NewWeights(mat.PackT(w)), Bias: bias, Activation: activation})
	}
	if !net.Finite() {
		return nil, fmt.Errorf("%w: some weights are not finite", ErrDamaged)
	}
	return newModel(c, net, history), nil
}
