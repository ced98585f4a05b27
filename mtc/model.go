package mtc

import (
	"context"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/nn"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/mat"
)

// A Model is a trained classifier: an encoder under a softmax layer. It holds no rows and
// no tangents. It is immutable, and safe to share between goroutines.
//
// Each query has a form for one row, which allocates nothing after its first call and starts
// no goroutine, and a form for a batch, which uses threads and gives the same bits.
type Model struct {
	config  Config
	net     nn.Network
	history []Epoch
	runner  *nn.Runner
	logits  *scratch.Pool[mat.Matrix]
}

func newModel(c Config, net nn.Network, history []Epoch) *Model {
	c.Encoder, c.Source, c.Progress, c.Checkpoint, c.CheckpointEvery = nil, nil, nil, "", 0
	return &Model{c, net, history, nn.NewRunner(net), new(scratch.Pool[mat.Matrix])}
}

// Config returns the settings of training, with the automatic ones filled in, and without an Encoder or a Source.
func (m *Model) Config() Config {
	c := m.config
	c.Hidden = slices.Clone(c.Hidden)
	return c
}

// History returns a record of each epoch of fine-tuning.
func (m *Model) History() []Epoch { return slices.Clone(m.history) }

// Width returns the number of columns of the data.
func (m *Model) Width() int { return m.net.Inputs() }

// CodeWidth returns the number of columns of a code.
func (m *Model) CodeWidth() int { return m.encoder().Outputs() }

// Classes returns one more than the greatest label.
func (m *Model) Classes() int { return m.net.Outputs() }

// Filters returns a copy of the first layer's weights, with a row for each unit.
func (m *Model) Filters() mat.Matrix { return m.net[0].Matrix() }

func (m *Model) encoder() nn.Network { return m.net[:len(m.net)-1] }

// WithWorkers returns the same model with another cap on the threads of batch queries; 0 means GOMAXPROCS.
func (m *Model) WithWorkers(workers int) *Model {
	other := *m
	other.config.Workers = workers
	return &other
}

// Encode sets dst to the code of x, which is what the softmax layer reads.
func (m *Model) Encode(dst, x []float32) error { return m.runner.Row(m.encoder(), dst, x) }

// EncodeBatch is Encode for each row of x.
func (m *Model) EncodeBatch(ctx context.Context, dst, x mat.Matrix) error {
	return m.runner.Batch(ctx, m.config.Workers, m.encoder(), dst, x)
}

// Classify returns the likeliest class of x, and the lowest of those that tie. Unless
// probabilities is nil, it receives one for each class.
func (m *Model) Classify(probabilities, x []float32) (class int, err error) {
	if err := check.Probabilities(probabilities, m.Classes()); err != nil {
		return 0, err
	}
	logits := m.logits.Get()
	defer m.logits.Put(logits)
	logits.Resize(1, m.Classes())
	if err := m.runner.Row(m.net, logits.Data, x); err != nil {
		return 0, err
	}
	if probabilities != nil {
		softmax(mat.RowVector(probabilities), *logits)
	}
	return likeliest(logits.Data), nil
}

// ClassifyBatch is Classify for each row of x. The probabilities may be the zero Matrix.
func (m *Model) ClassifyBatch(ctx context.Context, classes []int, probabilities, x mat.Matrix) error {
	if err := check.Verdicts(classes, probabilities, x.Rows, m.Classes()); err != nil {
		return err
	}
	return m.runner.Visit(ctx, m.config.Workers, m.net, x, func(lo int, logits mat.Matrix) {
		if probabilities.Rows > 0 {
			softmax(probabilities.Slice(lo, lo+logits.Rows), logits)
		}
		for i := range logits.Rows {
			classes[lo+i] = likeliest(logits.Row(i))
		}
	})
}
