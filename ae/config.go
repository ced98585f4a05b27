package ae

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/nn"
	"github.com/pangolin-ml/pangolin/internal/training"
)

// Off sets a number to none, where 0 would leave the choice to the package.
const Off = check.Off

// A Config holds the settings of training. Every zero field is chosen from the
// data and the kind, and [Model.Config] tells what was chosen.
type Config struct {
	Kind Kind `json:"kind"`

	// Hidden lists the encoder's widths, of which the last is the code's. The decoder mirrors them.
	Hidden []int `json:"hidden"`
	// Activation is that of the hidden layers, Code that of the encoder's last,
	// and Output that of the decoder's last.
	Activation Activation `json:"activation"`
	Code       Activation `json:"code"`
	Output     Activation `json:"output"`
	Weights    Weights    `json:"weights"`
	Stacking   Stacking   `json:"stacking"`
	Loss       Loss       `json:"loss"`

	// NoiseLevel is the share of the input that Noise corrupts, or the Gaussian's deviation.
	Noise      Noise   `json:"noise"`
	NoiseLevel float64 `json:"noise_level"`
	// CodeNoise is the deviation of Gaussian noise on the code, before decoding.
	CodeNoise float64 `json:"code_noise"`
	// Contraction is λ in λ‖J‖².
	Contraction float64 `json:"contraction"`
	// Smoothness is γ in γ‖J(x) − J(x+ε)‖², and SmoothnessNoise is the deviation of ε.
	Smoothness      float64 `json:"smoothness"`
	SmoothnessNoise float64 `json:"smoothness_noise"`
	// Rank and Isometry are γ₁ and γ₂ in γ₁(‖J‖² − Dim)² + γ₂‖JJᵀJ − J‖².
	Rank     float64 `json:"rank"`
	Isometry float64 `json:"isometry"`
	Dim      int     `json:"dim"`
	// Orientation is γ₃ in γ₃‖Jᵀ − D‖², where D is the decoder's Jacobian.
	Orientation float64   `json:"orientation"`
	Estimator   Estimator `json:"estimator"`
	// WeightDecay adds ½·WeightDecay·‖W‖², which reported losses leave out.
	WeightDecay float64 `json:"weight_decay"`

	Optimizer Optimizer `json:"optimizer"`
	Rate      float64   `json:"rate"`
	Momentum  float64   `json:"momentum"` // β₁, for Adam
	Schedule  Schedule  `json:"schedule"`
	Batch     int       `json:"batch"`
	// Epochs is the exact number of passes over all rows, for each stage of a
	// stack. If it is 0, some rows are held out, and training stops when their loss does.
	Epochs int    `json:"epochs"`
	Seed   uint64 `json:"seed"`
	// Precision is that of training's products. Where the CPU lacks it, float32 is used.
	Precision Precision `json:"precision,omitempty"`

	// Workers caps the threads; 0 means GOMAXPROCS. It never changes the result.
	Workers int `json:"-"`
	// Progress, if set, is called after every step, on the goroutine that called Fit.
	Progress func(Progress) `json:"-"`
}

// checkRanges checks each setting by itself, before or after the defaults are in.
func (c *Config) checkRanges() error {
	if c.Kind == Imported {
		return check.BadConfig("the Kind %v cannot be trained", c.Kind)
	}
	if c.Momentum >= 1 {
		return check.BadConfig("Momentum is %v, and must be below 1", c.Momentum)
	}
	return cmp.Or(
		check.AmountOrOff("NoiseLevel", c.NoiseLevel), check.AmountOrOff("CodeNoise", c.CodeNoise),
		check.AmountOrOff("Contraction", c.Contraction), check.AmountOrOff("Smoothness", c.Smoothness),
		check.AmountOrOff("SmoothnessNoise", c.SmoothnessNoise), check.AmountOrOff("Rank", c.Rank),
		check.AmountOrOff("Isometry", c.Isometry), check.AmountOrOff("Orientation", c.Orientation),
		check.AmountOrOff("WeightDecay", c.WeightDecay), check.AmountOrOff("Momentum", c.Momentum), check.Amount("Rate", c.Rate),
		check.Count("Dim", c.Dim), check.Count("Batch", c.Batch), check.Count("Epochs", c.Epochs), check.Count("Workers", c.Workers),
		check.Hidden(c.Hidden, check.MaxValues),
		kindNames.Check(c.Kind), activationNames.Check(c.Activation), activationNames.Check(c.Code),
		activationNames.Check(c.Output), weightsNames.Check(c.Weights), stackingNames.Check(c.Stacking),
		lossNames.Check(c.Loss), noiseNames.Check(c.Noise), estimatorNames.Check(c.Estimator),
		optimizerNames.Check(c.Optimizer), training.ScheduleNames.Check(c.Schedule), nn.PrecisionNames.Check(c.Precision),
	)
}

// checkFit checks that complete settings suit each other and the data.
func (c *Config) checkFit(p *profile) error {
	narrowest := min(p.Cols, slices.Min(c.Hidden))
	switch {
	case c.Loss == CrossEntropy && c.Output != Sigmoid:
		return check.BadConfig("cross-entropy needs a sigmoid Output, not %v", c.Output)
	case c.Loss == CrossEntropy && !p.InUnitRange:
		return p.outlier.notAProbability()
	case c.Noise != Gaussian && c.NoiseLevel >= 1:
		return check.BadConfig("NoiseLevel is %v, but %v noise takes a share below 1", c.NoiseLevel, c.Noise)
	case c.Smoothness > 0 && c.SmoothnessNoise <= 0:
		return check.BadConfig("Smoothness needs a SmoothnessNoise above 0")
	case c.Schedule == Cosine && c.Epochs == 0:
		return check.BadConfig("the cosine Schedule needs Epochs")
	case c.Dim > narrowest:
		return check.BadConfig("Dim is %d, but the data or a layer is only %d wide", c.Dim, narrowest)
	}
	return c.checkSize(p.Cols)
}

// checkSpread refuses data so spread out that the weights which could rebuild it would saturate the encoder.
func (c *Config) checkSpread(p *profile) error {
	const mostSpread = 8
	if c.Weights == Tied && (c.Code == Sigmoid || c.Code == Tanh) && p.Unit() > mostSpread {
		return fmt.Errorf("%w: the columns' deviation is %.3g, and tied %v units need one near 1; scale the data", ErrValue, p.Unit(), c.Code)
	}
	return nil
}

func (c *Config) checkSize(cols int) error {
	units, basis := check.Units(cols, c.Hidden), min(cols, c.Hidden[len(c.Hidden)-1])
	if err := cmp.Or(check.Weights(cols, c.Hidden), check.Batch(c.Batch, units)); err != nil {
		return err
	}
	// Each vector of a basis passes through about sixteen buffers.
	if c.Estimator == Exact && check.Batch(c.Batch, 16*units*float64(basis)) != nil {
		return check.BadConfig("the exact Estimator needs over %d values for layers this wide; use a smaller Batch, or probes", check.MaxValues)
	}
	return nil
}
