package ae

// An imported network is any sequence of layers: its decoder need not mirror its
// encoder, or be there at all. So its file describes it by a Stack, not a Config.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/landmark"
	"github.com/pangolin-ml/pangolin/internal/modelfile"
	"github.com/pangolin-ml/pangolin/internal/nn"
	"github.com/pangolin-ml/pangolin/mat"
)

const stackKey = "stack"

// A linear is the parameters of one layer, with a row of weights for each unit.
type linear struct {
	weight mat.Matrix
	bias   []float32
}

// Stack describes an imported model, with the defaults filled in. It is zero for any other.
func (m *Model) Stack() Stack {
	return Stack{slices.Clone(m.stack.Activations), slices.Clone(m.stack.Layers), m.stack.EncoderLayers}
}

func checkDepth(layers int) error {
	if layers < 1 || layers > 2*check.MaxLayers {
		return fmt.Errorf("%w: there are %d Linear layers, and must be from 1 to %d", ErrShape, layers, 2*check.MaxLayers)
	}
	return nil
}

// assemble returns the model that a complete Stack describes.
func assemble(s Stack, layers []linear) (*Model, error) {
	if err := s.check(layers); err != nil {
		return nil, err
	}
	c, net := Config{Kind: Imported, Weights: Untied}, make(network, len(layers))
	for i, l := range layers {
		net[i] = nn.Layer{Weights: nn.NewWeights(mat.PackT(l.weight)), Bias: l.bias, Activation: s.Activations[i].kernel()}
		if i < s.EncoderLayers {
			c.Hidden = append(c.Hidden, len(l.bias))
		}
	}
	m := newModel(c, net, nil, landmark.Set{})
	m.stack = Stack{slices.Clone(s.Activations), slices.Clone(s.Layers), s.EncoderLayers}
	return m, nil
}

func (s Stack) check(layers []linear) error {
	for i, l := range layers {
		switch {
		case len(l.bias) != l.weight.Rows || len(l.weight.Data) == 0:
			return fmt.Errorf("%w: layer %.60q has %d×%d weights and %d biases", ErrShape, s.Layers[i], l.weight.Rows, l.weight.Cols, len(l.bias))
		case !asm.Finite(l.weight.Data) || !asm.Finite(l.bias):
			return fmt.Errorf("%w: layer %.60q has a parameter that is not finite", ErrValue, s.Layers[i])
		case i > 0 && l.weight.Cols != layers[i-1].weight.Rows:
			return check.BadConfig("the widths of %s do not follow on; name the layers in order", s.describe(layers))
		}
	}
	switch last := len(layers) - 1; {
	case len(s.Activations) != len(layers) || slices.ContainsFunc(s.Activations, func(a Activation) bool { return a == 0 || activationNames.Check(a) != nil }):
		return check.BadConfig("the file does not record activations; give one for each of %s", s.describe(layers))
	case s.EncoderLayers < 1 || s.EncoderLayers > len(layers):
		return check.BadConfig("the encoder cannot have %d of %d layers", s.EncoderLayers, len(layers))
	case s.EncoderLayers < len(layers) && layers[last].weight.Rows != layers[0].weight.Cols:
		return check.BadConfig("%s do not return to the input's width, so the encoder must have all %d layers", s.describe(layers), len(layers))
	}
	return nil
}

func (s Stack) describe(layers []linear) string {
	texts := make([]string, len(layers))
	for i, l := range layers {
		texts[i] = fmt.Sprintf("%.60q (%d to %d)", s.Layers[i], l.weight.Cols, l.weight.Rows)
	}
	return strings.Join(texts, ", ")
}

func loadImported(f *modelfile.File) (*Model, error) {
	var s Stack
	if err := f.JSON(stackKey, &s); err != nil {
		return nil, err
	}
	if err := checkDepth(len(s.Layers)); err != nil {
		return nil, fmt.Errorf("%w: %v", ErrDamaged, err)
	}
	layers := make([]linear, len(s.Layers))
	for i := range layers {
		weight, errWeight := f.Viewing().Matrix(tensorName(i, s.EncoderLayers, "weight"))
		bias, errBias := f.Vector(tensorName(i, s.EncoderLayers, "bias"))
		if err := cmp.Or(errWeight, errBias); err != nil {
			return nil, err
		}
		layers[i] = linear{weight, bias}
	}
	m, err := assemble(s, layers)
	if err != nil {
		return nil, fmt.Errorf("%w: %v", ErrDamaged, err)
	}
	return m, nil
}

func errNoDecoder() error { return fmt.Errorf("%w: the imported layers only encode", ErrKind) }

func errNoLandmarks() error {
	return fmt.Errorf("%w: an imported model has seen no data, so it has nowhere to start sampling", ErrKind)
}
