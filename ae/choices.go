package ae

import (
	"github.com/pangolin-ml/pangolin/internal/enum"
	"github.com/pangolin-ml/pangolin/internal/nn"
	"github.com/pangolin-ml/pangolin/internal/training"
)

// Where a list of choices starts at 1, the zero value, "auto" in text, leaves the choice to the package.

// A Kind selects the default terms of the objective.
type Kind int

const (
	Plain Kind = iota
	Denoising
	Contractive
	HigherOrder
	Manifold
	Imported // made by [Import], and never by training
)

var kindNames = enum.Names[Kind]{Setting: "kind", Values: []string{"ae", "dae", "cae", "caeh", "mae", "imported"}}

func (k Kind) String() string                   { return kindNames.String(k) }
func (k Kind) MarshalText() ([]byte, error)     { return kindNames.Marshal(k) }
func (k *Kind) UnmarshalText(text []byte) error { return kindNames.Unmarshal(k, text) }

// An Activation is a layer's non-linearity.
type Activation int

const (
	Linear Activation = iota + 1
	Sigmoid
	Tanh
	ReLU
	Softplus
)

var activationNames = enum.Names[Activation]{Setting: "activation", Values: append([]string{"auto"}, enum.Activations.Values...)}

func (a Activation) String() string                   { return activationNames.String(a) }
func (a Activation) MarshalText() ([]byte, error)     { return activationNames.Marshal(a) }
func (a *Activation) UnmarshalText(text []byte) error { return activationNames.Unmarshal(a, text) }

// Weights says whether the decoder has weights of its own.
type Weights int

const (
	Tied Weights = iota + 1 // the decoder uses the encoder's, transposed
	Untied
)

var weightsNames = enum.Names[Weights]{Setting: "weights", Values: []string{"auto", "tied", "untied"}}

func (w Weights) String() string                   { return weightsNames.String(w) }
func (w Weights) MarshalText() ([]byte, error)     { return weightsNames.Marshal(w) }
func (w *Weights) UnmarshalText(text []byte) error { return weightsNames.Unmarshal(w, text) }

// A Loss measures a reconstruction, summed over the columns.
type Loss int

const (
	SquaredError Loss = iota + 1
	CrossEntropy      // for values in [0, 1] and a sigmoid output
)

var lossNames = enum.Names[Loss]{Setting: "loss", Values: []string{"auto", "squared", "cross-entropy"}}

func (l Loss) String() string                   { return lossNames.String(l) }
func (l Loss) MarshalText() ([]byte, error)     { return lossNames.Marshal(l) }
func (l *Loss) UnmarshalText(text []byte) error { return lossNames.Unmarshal(l, text) }

// A Noise corrupts the encoder's input.
type Noise int

const (
	Masking       Noise = iota + 1 // a share of the values become 0
	SaltAndPepper                  // a share become their column's least or greatest
	Gaussian
)

var noiseNames = enum.Names[Noise]{Setting: "noise", Values: []string{"auto", "masking", "salt-and-pepper", "gaussian"}}

func (n Noise) String() string                   { return noiseNames.String(n) }
func (n Noise) MarshalText() ([]byte, error)     { return noiseNames.Marshal(n) }
func (n *Noise) UnmarshalText(text []byte) error { return noiseNames.Unmarshal(n, text) }

// An Optimizer moves the weights along their gradient.
type Optimizer int

const (
	Adam Optimizer = iota
	SGD            // with momentum
)

var optimizerNames = enum.Names[Optimizer]{Setting: "optimizer", Values: []string{"adam", "sgd"}}

func (o Optimizer) String() string                   { return optimizerNames.String(o) }
func (o Optimizer) MarshalText() ([]byte, error)     { return optimizerNames.Marshal(o) }
func (o *Optimizer) UnmarshalText(text []byte) error { return optimizerNames.Unmarshal(o, text) }

// A Schedule varies the learning rate, after a short warm-up.
type Schedule = training.Schedule

const (
	CoolDown = training.CoolDown // steady, then falling to 0 over the last part
	Constant = training.Constant
	Cosine   = training.Cosine // half a cosine wave; needs Epochs
)

// A Precision is that of the factors in training's products. Sums, weights and queries are always float32.
type Precision = nn.Precision

const (
	Float32  = nn.Float32
	BFloat16 = nn.BFloat16 // faster, on CPUs with AVX512-BF16
)

// An Estimator computes the Jacobian penalties that have no closed form.
type Estimator int

const (
	Probe Estimator = iota // unbiased, from vectors of random signs
	Exact                  // from a whole basis of the input or the code, whichever is narrower
)

var estimatorNames = enum.Names[Estimator]{Setting: "estimator", Values: []string{"probe", "exact"}}

func (e Estimator) String() string                   { return estimatorNames.String(e) }
func (e Estimator) MarshalText() ([]byte, error)     { return estimatorNames.Marshal(e) }
func (e *Estimator) UnmarshalText(text []byte) error { return estimatorNames.Unmarshal(e, text) }

// Stacking says how an encoder of several layers is trained.
type Stacking int

const (
	Joint  Stacking = iota + 1 // all layers at once
	Greedy                     // each layer alone, on the codes of those below
	GreedyThenJoint
)

var stackingNames = enum.Names[Stacking]{Setting: "stacking", Values: []string{"auto", "joint", "greedy", "greedy-then-joint"}}

func (s Stacking) String() string                   { return stackingNames.String(s) }
func (s Stacking) MarshalText() ([]byte, error)     { return stackingNames.Marshal(s) }
func (s *Stacking) UnmarshalText(text []byte) error { return stackingNames.Unmarshal(s, text) }
