package ae

import (
	"context"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/landmark"
	"github.com/pangolin-ml/pangolin/internal/nn"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/mat"
)

// A Model is a trained auto-encoder. It is immutable, and safe to share between goroutines.
//
// Each query has a form for one row, which allocates nothing after its first
// call and starts no goroutine, and a form for a batch, which uses threads and gives
// the same bits. The destination must not overlap the input, except that a row can
// be reconstructed in place.
type Model struct {
	config    Config
	net       network
	history   []Epoch
	landmarks landmark.Set
	stack     Stack // zero unless the model is imported
	runner    *nn.Runner
	solvers   *scratch.Pool[workspace]
}

func newModel(c Config, net network, history []Epoch, l landmark.Set) *Model {
	c.Progress = nil
	return &Model{config: c, net: net, history: history, landmarks: l, runner: nn.NewRunner(nn.Network(net)), solvers: new(scratch.Pool[workspace])}
}

// Config returns the settings of training, with the automatic ones filled in.
// In a greedy stack, automatic terms and rates are given as for the first layer.
func (m *Model) Config() Config {
	c := m.config
	c.Hidden = slices.Clone(c.Hidden)
	return c
}

// History returns a record of each epoch. A Trainer's snapshots have none.
func (m *Model) History() []Epoch { return slices.Clone(m.history) }

// Width returns the number of columns of the data.
func (m *Model) Width() int { return m.net[0].Inputs() }

// CodeWidth returns the number of columns of a code.
func (m *Model) CodeWidth() int { return m.encoder().Outputs() }

// Dim returns the manifold's dimension as given or estimated for training, or 0 if it needed none.
func (m *Model) Dim() int { return m.config.Dim }

// Filters returns a copy of the first layer's weights, with a row for each unit.
func (m *Model) Filters() mat.Matrix { return m.net[0].Matrix() }

// Layers returns a copy of the encoder and the decoder, for package mtc to fine-tune.
func (m *Model) Layers() (encoder, decoder nn.Network) {
	other := Model{config: m.config, net: m.net.clone()}
	return other.encoder(), other.decoder()
}

func (m *Model) encoder() nn.Network { return nn.Network(m.net[:len(m.config.Hidden)]) }

// An imported model may have no decoder, and then these two are empty.
func (m *Model) decoder() nn.Network { return nn.Network(m.net[len(m.config.Hidden):]) }
func (m *Model) whole() nn.Network {
	if len(m.decoder()) == 0 {
		return nil
	}
	return nn.Network(m.net)
}

// WithWorkers returns the same model with another cap on the threads of batch queries; 0 means GOMAXPROCS.
func (m *Model) WithWorkers(workers int) *Model {
	other := *m
	other.config.Workers = workers
	return &other
}

// Encode sets dst to the code of x.
func (m *Model) Encode(dst, x []float32) error { return m.applyRow(m.encoder(), dst, x) }

// Decode sets dst to the row that a code stands for.
func (m *Model) Decode(dst, code []float32) error { return m.applyRow(m.decoder(), dst, code) }

// Reconstruct sets dst to the decoding of x's code: x, denoised.
func (m *Model) Reconstruct(dst, x []float32) error { return m.applyRow(m.whole(), dst, x) }

// EncodeBatch is Encode for each row of x.
func (m *Model) EncodeBatch(ctx context.Context, dst, x mat.Matrix) error {
	return m.applyBatch(ctx, m.encoder(), dst, x)
}

// DecodeBatch is Decode for each row of codes.
func (m *Model) DecodeBatch(ctx context.Context, dst, codes mat.Matrix) error {
	return m.applyBatch(ctx, m.decoder(), dst, codes)
}

// ReconstructBatch is Reconstruct for each row of x.
func (m *Model) ReconstructBatch(ctx context.Context, dst, x mat.Matrix) error {
	return m.applyBatch(ctx, m.whole(), dst, x)
}

func (m *Model) applyRow(net nn.Network, dst, x []float32) error {
	if len(net) == 0 {
		return errNoDecoder()
	}
	return m.runner.Row(net, dst, x)
}

func (m *Model) applyBatch(ctx context.Context, net nn.Network, dst, x mat.Matrix) error {
	if len(net) == 0 {
		return errNoDecoder()
	}
	return m.runner.Batch(ctx, m.config.Workers, net, dst, x)
}
