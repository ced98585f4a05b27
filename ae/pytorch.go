package ae

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/io/safetensors"
	"github.com/pangolin-ml/pangolin/mat"
)

// A Stack says what PyTorch's state_dict does not, about a sequence of Linear layers.
type Stack struct {
	// Activations has the function that follows each layer: Linear where there is none.
	Activations []Activation `json:"activations"`
	// Layers names them in order, such as "encoder.0". By default they are sorted by
	// name, with numbers in order, and those with "dec" in their names come last.
	Layers []string `json:"layers"`
	// EncoderLayers is the number that lead to the code; the others decode it. By default
	// it is all but those with "dec" in their names. If there are none such, a stack that
	// returns to its input's width is cut where it is narrowest, and any other only encodes.
	EncoderLayers int `json:"encoder_layers"`
}

// Import returns the model that a PyTorch state_dict holds, as [safetensors.Decode]
// reads it. Its kind is [Imported]. It cannot sample, as it has seen no data.
func Import(tensors map[string]safetensors.Tensor, s Stack) (*Model, error) {
	if len(s.Layers) == 0 {
		var err error
		if s.Layers, err = layerNames(tensors); err != nil {
			return nil, err
		}
	}
	if err := checkDepth(len(s.Layers)); err != nil {
		return nil, err
	}
	layers := make([]linear, len(s.Layers))
	for i, name := range s.Layers {
		var err error
		if layers[i], err = readLinear(tensors, name); err != nil {
			return nil, err
		}
	}
	s.EncoderLayers = cmp.Or(s.EncoderLayers, encoderDepth(s.Layers, layers))
	return assemble(s, layers)
}

// layerNames lists the layers in their likely order. It refuses any other tensor,
// since results that left it out would be wrong.
func layerNames(tensors map[string]safetensors.Tensor) (names []string, err error) {
	for _, key := range slices.Sorted(maps.Keys(tensors)) {
		name, part := "", key
		if dot := strings.LastIndexByte(key, '.'); dot >= 0 {
			name, part = key[:dot], key[dot+1:]
		}
		switch isLinear := len(tensors[tensorKey(name, "weight")].Shape) == 2; {
		case isLinear && part == "weight":
			names = append(names, name)
		case isLinear && part == "bias":
		case tensors[tensorKey(name, "running_mean")].Shape != nil:
			return nil, fmt.Errorf("%w: %.60q is batch normalisation; fold it into the layer before it, with torch.nn.utils.fuse_linear_bn_eval", ErrKind, name)
		default:
			return nil, fmt.Errorf("%w: tensor %.60q is no part of a Linear layer; if it is not needed, name the layers that are", ErrKind, key)
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return strings.Compare(sortKey(a), sortKey(b)) })
	return names, nil
}

func tensorKey(layer, part string) string { return strings.TrimPrefix(layer+"."+part, ".") }

func decodes(layer string) bool { return strings.Contains(strings.ToLower(layer), "dec") }

// sortKey puts a decoder's layers last, and 2 before 10.
func sortKey(layer string) string {
	var key strings.Builder
	fmt.Fprint(&key, decodes(layer))
	for layer != "" {
		digits := len(layer) - len(strings.TrimLeft(layer, "0123456789"))
		if digits > 0 {
			fmt.Fprintf(&key, "%010s", layer[:digits])
		} else {
			key.WriteByte(layer[0])
		}
		layer = layer[max(digits, 1):]
	}
	return key.String()
}

func readLinear(tensors map[string]safetensors.Tensor, name string) (linear, error) {
	weight := tensors[tensorKey(name, "weight")]
	if len(weight.Shape) != 2 || len(weight.Data) == 0 {
		return linear{}, check.BadConfig("there is no Linear layer %.60q", name)
	}
	bias, hasBias := tensors[tensorKey(name, "bias")]
	if !hasBias {
		bias = safetensors.FromFloat32s(make([]float32, weight.Shape[0]))
	}
	if !weight.DType.IsFloat() || !bias.DType.IsFloat() {
		return linear{}, fmt.Errorf("%w: layer %.60q is quantised; save it as floats", ErrKind, name)
	}
	return linear{mat.Of(weight.Shape[0], weight.Shape[1], weight.Float32s()), bias.Float32s()}, nil
}

// encoderDepth is the default of Stack.EncoderLayers.
func encoderDepth(names []string, layers []linear) int {
	last, inputs := len(layers)-1, layers[0].weight.Cols
	if first := slices.IndexFunc(names, decodes); first > 0 {
		return first
	} else if last == 0 || layers[last].weight.Rows != inputs {
		return len(layers)
	}
	depth, narrowest := len(layers)/2, inputs // the middle, if no layer is narrower than the input
	for i, l := range layers[:last] {
		if l.weight.Rows < narrowest {
			depth, narrowest = i+1, l.weight.Rows
		}
	}
	return depth
}
