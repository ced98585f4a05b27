package ae

import (
	"context"

	"github.com/pangolin-ml/pangolin/internal/nn"
	"github.com/pangolin-ml/pangolin/internal/training"
	"github.com/pangolin-ml/pangolin/mat"
)

// Greedy stacking (Bengio et al. 2007) trains each layer as an auto-encoder of
// the codes below it. The encoders then chain, and so do the decoders in reverse.

// codeSampleRows are encoded to learn how codes are distributed.
const codeSampleRows = 1000

// runStages trains the whole network, as Config.Stacking says.
func (f *fitting) runStages(ctx context.Context) (network, error) {
	c := &f.config
	if c.Stacking == Joint || len(c.Hidden) == 1 {
		return f.train(ctx, c, f.profile, nil, newNetwork(c, f.profile, f.rng))
	}
	if f.SetStages(len(c.Hidden)); c.Stacking == GreedyThenJoint {
		f.SetStages(len(c.Hidden) + 1)
	}
	var stack network
	for depth := range c.Hidden {
		p, err := f.profileCodes(ctx, stack.encoder())
		if err != nil {
			return nil, err
		}
		layerConfig, err := f.layerConfig(depth, p)
		if err != nil {
			return nil, err
		}
		layer, err := f.train(ctx, &layerConfig, p, stack.encoder(), newNetwork(&layerConfig, p, f.rng))
		if err != nil {
			return nil, err
		}
		stack = stack.around(layer)
	}
	if c.Stacking == GreedyThenJoint {
		return f.train(ctx, c, f.profile, nil, stack)
	}
	return stack, nil
}

// profileCodes describes the data as it comes out of some layers, or of none.
func (f *fitting) profileCodes(ctx context.Context, encoder nn.Network) (*profile, error) {
	if len(encoder) == 0 {
		return f.profile, nil
	}
	return newProfile(ctx, training.MatrixSource(apply(encoder, training.Gather(f.src, f.Training, codeSampleRows))))
}

// layerConfig returns the settings for one layer of the stack. The network's
// form is the stack's. Terms that were left open follow the layer's own input.
func (f *fitting) layerConfig(depth int, p *profile) (Config, error) {
	c, whole := f.asked, &f.config
	c.Hidden, c.Weights, c.Batch = whole.Hidden[depth:depth+1], whole.Weights, whole.Batch
	c.Activation, c.Code, c.Output, c.Loss = whole.Activation, whole.Activation, whole.Output, whole.Loss
	if depth == len(whole.Hidden)-1 {
		c.Code = whole.Code
	}
	if depth > 0 {
		c.Output, c.Loss = whole.Activation, 0
	}
	return c.complete(p)
}

// apply returns a network's outputs for a few rows.
func apply(net nn.Network, x mat.Matrix) mat.Matrix {
	y := mat.New(x.Rows, net.Outputs())
	net.Apply(y, x, new(nn.Buffers))
	return y
}
