package ae

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/landmark"
	"github.com/pangolin-ml/pangolin/internal/nn"
	"github.com/pangolin-ml/pangolin/internal/training"
	"github.com/pangolin-ml/pangolin/mat"
)

// A Trainer learns from one batch at a time, for streams and for data larger
// than memory. It trains all layers jointly, and holds the rate steady. It serves
// one goroutine at a time; its snapshots serve any number.
type Trainer struct {
	learner   *learner
	net       network
	landmarks landmark.Set
}

// NewTrainer returns a trainer whose defaults, initial weights and landmarks for
// sampling suit the sample, which should be typical of the rows to come. It takes no step on it.
func NewTrainer(sample mat.Matrix, c Config) (*Trainer, error) {
	switch {
	case c.Stacking > Joint:
		return nil, check.BadConfig("a Trainer cannot stack greedily; FitSource can")
	case c.Schedule == Cosine:
		return nil, check.BadConfig("a Trainer has no end for the cosine Schedule; use SetRate")
	}
	c.Stacking, c.Batch = Joint, cmp.Or(c.Batch, 128)
	if err := check.Shape("the sample", sample, sample.Rows, sample.Cols); err != nil {
		return nil, err
	}
	f, err := newFitting(context.Background(), training.MatrixSource(sample), c)
	if err != nil {
		return nil, err
	}
	f.config.Schedule, f.config.Epochs = Constant, 0
	t := &Trainer{net: newNetwork(&f.config, f.profile, f.rng)}
	if t.landmarks, err = f.findLandmarks(context.Background()); err != nil {
		return nil, err
	}
	config := f.config
	t.learner = newLearner(&config, f.profile, nil, t.net, f.rng.Uint64())
	return t, nil
}

// Step learns from a batch, and returns its mean loss before the step. A batch
// of more than Config.Batch rows takes several steps. Step allocates nothing
// after its first call, and a batch with a wrong width, a NaN or an infinity changes nothing.
func (t *Trainer) Step(batch mat.Matrix) (float64, error) {
	l := t.learner
	if err := t.checkBatch(batch); err != nil {
		return 0, err
	}
	defer l.graph.Release()
	mean := 0.0
	for lo := 0; lo < batch.Rows; lo += l.config.Batch {
		rows := min(l.config.Batch, batch.Rows-lo)
		mat.Copy(l.batch.Slice(0, rows), batch.Slice(lo, lo+rows))
		loss, err := l.step(rows, 1)
		if err != nil {
			return 0, err
		}
		mean += loss * float64(rows) / float64(batch.Rows)
	}
	return mean, nil
}

func (t *Trainer) checkBatch(batch mat.Matrix) error {
	if batch.Rows == 0 {
		return fmt.Errorf("%w: the batch has no rows", ErrShape)
	}
	if err := check.Shape("the batch", batch, batch.Rows, t.learner.profile.Cols); err != nil {
		return err
	}
	if err := check.Finite(batch); err != nil || t.learner.config.Loss != CrossEntropy {
		return err
	}
	if outlier := findOutlier(batch, 0); outlier != nil {
		return outlier.notAProbability()
	}
	return nil
}

// SetRate changes the learning rate, for a schedule of the caller's own.
func (t *Trainer) SetRate(rate float64) error {
	if !(rate > 0 && rate < math.MaxFloat32) {
		return check.BadConfig("the rate is %v, and must be positive and finite", rate)
	}
	t.learner.config.Rate = rate
	return nil
}

// Snapshot returns the model as it stands, which later steps do not change.
func (t *Trainer) Snapshot() (*Model, error) {
	if !nn.Network(t.net).Finite() {
		return nil, t.learner.diverged("some weights are not finite")
	}
	return newModel(*t.learner.config, t.learner.export(t.net), nil, t.landmarks), nil
}
