package energy

import (
	"slices"

	"github.com/pangolin-ml/pangolin/internal/landmark"
	"github.com/pangolin-ml/pangolin/internal/nn"
	"github.com/pangolin-ml/pangolin/internal/scratch"
)

// A Model is a trained energy. It is immutable, and safe to share between goroutines.
//
// Each query has a form for one row, which allocates nothing after its first call and
// starts no goroutine, and a form for a batch, which uses threads and gives the same
// bits. The destination may be the input itself, but must not overlap it otherwise.
type Model struct {
	config Config
	frame
	net        nn.Network
	curvature  float64
	history    []Epoch
	landmarks  landmark.Set
	evaluators *scratch.Pool[evaluator]
	solvers    *scratch.Pool[solver]
}

func newModel(c Config, f frame, net nn.Network, history []Epoch, landmarks landmark.Set) *Model {
	c.Progress = nil
	return &Model{
		config: c, frame: f, net: net, curvature: 1 / (c.Sigma * c.Sigma), history: history, landmarks: landmarks,
		evaluators: new(scratch.Pool[evaluator]), solvers: new(scratch.Pool[solver]),
	}
}

// Config returns the settings of training, with the automatic ones filled in.
func (m *Model) Config() Config {
	c := m.config
	c.Hidden = slices.Clone(c.Hidden)
	return c
}

// History returns a record of each epoch.
func (m *Model) History() []Epoch { return slices.Clone(m.history) }

// Width returns the number of columns of the data.
func (m *Model) Width() int { return len(m.mean) }

// Dim returns the manifold's dimension, as given or estimated.
func (m *Model) Dim() int { return m.config.Dim }

// Curvature returns C, the energy's curvature across the manifold. It is 1/Sigma²,
// except after plain score matching, which sets no target for it. There it is
// the median of the Hessian's greatest eigenvalue over some training rows.
func (m *Model) Curvature() float64 { return m.curvature }

// WithWorkers returns the same model with another cap on the threads of batch queries; 0 means GOMAXPROCS.
func (m *Model) WithWorkers(workers int) *Model {
	other := *m
	other.config.Workers = max(0, workers)
	return &other
}

// bowl returns 1/σ², the curvature of the energy's quadratic part.
func (m *Model) bowl() float64 { return 1 / (m.config.Sigma * m.config.Sigma) }

// height returns (s/σ)², the factor from ½‖u‖² − φ to E.
func (m *Model) height() float64 { return m.spread * m.spread * m.bowl() }
