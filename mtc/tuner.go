package mtc

import (
	"math"
	"math/rand/v2"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/internal/nn"
	"github.com/pangolin-ml/pangolin/internal/training"
)

// A tuner fine-tunes a network on the rows that the training loop names.
type tuner struct {
	*objective
	data      *data
	net, kept nn.Network
	// Where labels are few, each batch takes this many more labelled rows, at random.
	extra      int
	picker     rand.PCG
	totalSteps int
}

const (
	// At least one row in labelledOneIn has a label.
	labelledOneIn = 8
	// The rate and the weight of agreement rise from 0 over these shares of the steps.
	warmUpShare, trustShare = 0.05, 0.3
)

// newTuner takes the encoder under its softmax layer, and the encoder's decoder.
func newTuner(c *Config, d *data, net, decoder nn.Network, tangents *bundle, seed uint64) *tuner {
	// A saved encoder has lost the gains that it was trained with, and must give the same result.
	for _, layers := range []nn.Network{net, decoder} {
		for i := range layers {
			layers[i].Weights.Gain, layers[i].BiasGain = 1, 1
		}
	}
	net[0].Weights.Gain = float32(1 / d.Unit())

	t := &tuner{data: d, net: net, totalSteps: c.Epochs * ints.CeilDiv(d.Rows, c.Batch)}
	t.extra = max(0, ints.CeilDiv(c.Batch, labelledOneIn)-int(int64(c.Batch)*int64(len(d.labelled))/int64(d.Rows)))
	g := nn.NewGraph(c.Batch+t.extra, c.Workers, seed)
	g.Precision = c.Precision
	t.objective = newObjective(g, c, d, net, tangents)
	if c.Reconstruction > 0 {
		shares := decoder[len(decoder)-1].Activation == asm.Sigmoid && d.InUnitRange
		t.reconstruction = newReconstruction(g, t.after.Below(len(net)-1), decoder, shares)
	}
	return t
}

func (t *tuner) Step(rows []int, rateShare float64) (float64, error) {
	c, step := t.config, t.graph.Steps()
	t.rows = append(t.rows[:0], rows...)
	t.picker.Seed(c.Seed, uint64(step))
	for range t.extra {
		t.rows = append(t.rows, t.data.labelled[t.picker.Uint64()%uint64(len(t.data.labelled))])
	}
	done := float64(step+1) / float64(t.totalSteps)
	loss := t.evaluate(uint64(step), min(1, done/trustShare))
	if !(math.Abs(loss) <= math.MaxFloat32) {
		return 0, t.diverged("the loss is not finite")
	}
	t.graph.Update(nn.Optimiser{
		Adam: true, Momentum: 0.9, Rate: c.Rate * rateShare * min(1, done/warmUpShare),
		WeightDecay: max(c.WeightDecay, 0), DecayByGain: true,
	})
	return loss, nil
}

func (t *tuner) Evaluate(rows []int, draw uint64) float64 {
	t.rows = append(t.rows[:0], rows...)
	return t.evaluate(draw, 1)
}

// evaluate returns the mean loss of the batch that t.rows names.
func (t *tuner) evaluate(draw uint64, trust float64) float64 {
	training.MatrixSource(t.data.x).Gather(t.x, t.rows)
	labelled := 0
	t.labels = t.labels[:0]
	for _, row := range t.rows {
		if t.labels = append(t.labels, t.data.labels[row]); t.data.labels[row] != Unlabeled {
			labelled++
		}
	}
	t.graph.Draw, t.labelWeight = draw, float32(len(t.rows))/float32(max(1, labelled))
	if t.config.agrees(t.data) {
		t.agreementWeight = float32(t.config.Agreement * trust)
	}
	return t.graph.Evaluate(t.objective, len(t.rows))
}

func (t *tuner) Keep() {
	if t.kept = t.net.Clone(); t.centre != nil {
		t.kept.CentreOn(t.centre, -1)
	}
}

func (t *tuner) diverged(symptom string) error {
	return check.Diverged(symptom, t.graph.Steps(), t.config.Rate)
}
