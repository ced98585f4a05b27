package energy

import (
	"cmp"
	"fmt"
	"math"

	"github.com/pangolin-ml/pangolin/internal/landmark"
	"github.com/pangolin-ml/pangolin/internal/modelfile"
	"github.com/pangolin-ml/pangolin/internal/nn"
	"github.com/pangolin-ml/pangolin/mat"
)

// Kind names an energy in model files.
const Kind = "energy"

// tensorName follows PyTorch's names for a sequence of Linear layers.
func tensorName(layer int, part string) string { return fmt.Sprintf("potential.%d.%s", layer, part) }

// MarshalBinary returns the model as a safetensors file, which Load reads.
func (m *Model) MarshalBinary() ([]byte, error) { return m.File().Encode() }

// Load reads what MarshalBinary wrote. The model keeps no reference to data.
func Load(data []byte) (*Model, error) {
	f, err := modelfile.Decode(data, Kind)
	if err != nil {
		return nil, err
	}
	return FromFile(f, 0)
}

// File returns the model as a file that another can nest.
func (m *Model) File() *modelfile.File {
	f := modelfile.New(Kind)
	f.SetJSON("config", m.config)
	f.SetJSON("history", m.history)
	f.SetJSON("spread", m.spread)
	f.SetJSON("curvature", m.curvature)
	f.SetVector("mean", m.mean)
	m.landmarks.Save(f)
	for i, l := range m.net {
		f.SetMatrix(tensorName(i, "weight"), l.Matrix())
		f.SetVector(tensorName(i, "bias"), l.Bias)
	}
	return f
}

// FromFile reads what File returned. Workers caps the threads of batch queries; 0 means GOMAXPROCS.
func FromFile(f *modelfile.File, workers int) (*Model, error) {
	var (
		c                 Config
		history           []Epoch
		spread, curvature float64
	)
	mean, err := f.Vector("mean")
	if err == nil {
		_, err = f.VectorOf("mean", len(mean))
	}
	if err := cmp.Or(err, f.JSON("config", &c), f.JSON("history", &history), f.JSON("spread", &spread), f.JSON("curvature", &curvature)); err != nil {
		return nil, err
	}
	if c.checkRanges() != nil || c.Method == Auto || len(c.Hidden) == 0 || c.Dim == 0 || !usableSpread(spread) || c.checkFit(len(mean), spread) != nil ||
		!(curvature >= 1/(2*c.Sigma*c.Sigma) && curvature <= math.MaxFloat64) {
		return nil, fmt.Errorf("%w: its settings are incomplete or out of range", ErrDamaged)
	}
	net, netErr := loadNetwork(f, &c, len(mean))
	landmarks, err := landmark.Load(f, len(mean))
	if err := cmp.Or(netErr, err); err != nil {
		return nil, err
	}
	c.Workers = workers
	m := newModel(c, newFrame(mean, spread), net, history, landmarks)
	m.curvature = curvature
	return m, nil
}

func loadNetwork(f *modelfile.File, c *Config, cols int) (nn.Network, error) {
	widths := c.widths(cols)
	net := make(nn.Network, len(widths)-1)
	for i := range net {
		weights, weightsErr := f.Viewing().MatrixOf(tensorName(i, "weight"), widths[i+1], widths[i])
		bias, biasErr := f.VectorOf(tensorName(i, "bias"), widths[i+1])
		if err := cmp.Or(weightsErr, biasErr); err != nil {
			return nil, err
		}
		net[i] = nn.Layer{Weights: nn.NewWeights(mat.PackT(weights)), Bias: bias, Activation: c.activation(i)}
	}
	return net, nil
}
