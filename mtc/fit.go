package mtc

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/internal/nn"
	"github.com/pangolin-ml/pangolin/internal/pick"
	"github.com/pangolin-ml/pangolin/internal/training"
	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/tangentdist"
)

// Fit trains a classifier on the rows of x, which it neither changes nor keeps. Their
// classes are numbered from 0, and a row without one has the label [Unlabeled].
func Fit(ctx context.Context, x mat.Matrix, labels []int, c Config) (*Model, error) {
	d, err := newData(ctx, x, labels)
	if err != nil {
		return nil, err
	}
	if err := c.check(d.Cols); err != nil {
		return nil, err
	}
	f := &fitting{data: d}
	if f.config, err = c.complete(ctx, d); err != nil {
		return nil, err
	}
	if f.checkpoint, err = openCheckpoint(&f.config, d); err != nil {
		return nil, err
	}
	trials := count(f.needsTrials(&c)) * len(trialShares)
	f.stages = count(f.config.Pretraining > 0) + count(f.config.usesTangents()) + trials + 1
	// The source comes first, so that no encoder is trained for tangents that will be refused.
	source, err := f.findSource(ctx)
	if err != nil {
		return nil, err
	}
	if f.encoder, err = f.findEncoder(ctx); err != nil {
		return nil, err
	}
	if source != nil {
		if f.tangents, err = findTangents(ctx, source, x, f.config.Dim, f.nextStage()); err != nil {
			return nil, err
		}
	}
	if trials > 0 {
		if err := f.runTrials(ctx, &c); err != nil {
			return nil, err
		}
	}
	return f.fineTune(ctx, &f.config, d, f.checkpoint)
}

// A fitting is the state of one call of Fit.
type fitting struct {
	config        Config // complete
	data          *data
	checkpoint    *checkpoint
	encoder       *ae.Model
	tangents      *bundle
	stage, stages int
}

func count(happens bool) int {
	if happens {
		return 1
	}
	return 0
}

// nextStage returns the function that reports on it.
func (f *fitting) nextStage() func(Progress) {
	f.stage++
	return func(p Progress) {
		if p.Stage, p.Stages = f.stage, f.stages; f.config.Progress != nil {
			f.config.Progress(p)
		}
	}
}

// A fresh encoder's initial weights are sized to at most freshRows rows.
const freshRows = 2000

func (f *fitting) findEncoder(ctx context.Context) (*ae.Model, error) {
	c, x := f.config.encoderConfig(f.data), f.data.x
	if f.config.Encoder != nil {
		return f.config.Encoder, nil
	}
	if f.config.Pretraining == Off {
		trainer, err := ae.NewTrainer(pick.Rows(x, pick.Spread(x.Rows, freshRows)), c)
		if err != nil {
			return nil, err
		}
		return trainer.Snapshot()
	}
	c.Progress = f.nextStage()
	return f.checkpoint.encoder(func() (*ae.Model, error) { return ae.Fit(ctx, x, c) })
}

const (
	// Tangents that the package counts for itself are at most mostDim, and
	// fewer, down to one word's, if they would take over usualTangentBytes.
	mostDim           = 16
	usualTangentBytes = 1 << 30
)

// findSource completes the tangents' settings, and returns nil if they are not used.
func (f *fitting) findSource(ctx context.Context) (*tangentdist.Model, error) {
	c, x := &f.config, f.data.x
	if !c.usesTangents() {
		return nil, nil
	}
	source, err := tangentdist.Fit(ctx, x, nil, tangentdist.Config{
		Source: c.Source, Dim: c.Dim, Neighbors: c.Neighbors, Sides: tangentdist.Query, Borrow: true, Workers: c.Workers,
	})
	if err != nil {
		return nil, err
	}
	values := float64(x.Rows) * float64(x.Cols)
	affordable := perWord * max(1, int(usualTangentBytes/values)/perWord)
	c.Dim, c.Neighbors = cmp.Or(c.Dim, min(source.Dim(), mostDim, affordable)), source.Config().Neighbors
	if size := values * float64(perWord*ints.CeilDiv(c.Dim, perWord)); size > maxTangentBytes {
		return nil, check.BadConfig("%d tangents for each row take %.1f GB; lower Dim, or use none", c.Dim, size/1e9)
	}
	return source, nil
}

func (f *fitting) fineTune(ctx context.Context, c *Config, d *data, k *checkpoint) (_ *Model, err error) {
	rng := rand.New(rand.NewPCG(f.config.Seed, 1))
	encoder, decoder := f.encoder.Layers()
	code := encoder.Outputs()
	head := nn.Layer{Weights: nn.RandomWeights(rng, code, d.classes, float32(math.Sqrt(0.1/float64(code)))), Bias: make([]float32, d.classes)}
	t := newTuner(c, d, append(slices.Clip(encoder), head), decoder, f.tangents, rng.Uint64())
	defer t.graph.Release()
	loop := training.New(rng, d.Rows, false, f.nextStage())
	plan := training.Plan{Batch: c.Batch, Epochs: c.Epochs, Schedule: training.Cosine}
	if plan.Done, err = k.resume(t.graph, f.tangents); err != nil {
		return nil, err
	}
	plan.AfterEpoch = func() error { return k.saveTuning(t.graph, loop.History) }
	if _, err := loop.Run(ctx, t, plan); err != nil {
		return nil, err
	}
	if !t.kept.Finite() {
		return nil, t.diverged("some weights are not finite")
	}
	return newModel(*c, t.kept, loop.History), nil
}
