package parzen

import (
	"cmp"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/enum"
	"github.com/pangolin-ml/pangolin/internal/nn"
)

// An Estimator is a way to place and shape the Gaussians.
type Estimator int

const (
	// Parzen puts one round Gaussian on each row.
	Parzen Estimator = iota
	// Manifold stretches each row's Gaussian along the principal directions of its neighbours.
	Manifold
	// NonLocal trains a network to predict the Gaussian of any row's neighbours.
	NonLocal
	// Mixture fits a few Gaussians by expectation-maximisation.
	Mixture
)

var estimators = enum.Names[Estimator]{Setting: "estimator", Values: []string{"parzen", "mparzen", "nlparzen", "gmm"}}

func (e Estimator) String() string { return estimators.String(e) }

// MarshalText returns the estimator's name.
func (e Estimator) MarshalText() ([]byte, error) { return estimators.Marshal(e) }

// UnmarshalText sets the estimator by name.
func (e *Estimator) UnmarshalText(text []byte) error { return estimators.Unmarshal(e, text) }

// A Precision is that of the factors in training's products. Sums, weights and queries are always float32.
type Precision = nn.Precision

const (
	Float32  = nn.Float32
	BFloat16 = nn.BFloat16 // faster for wide layers, on CPUs with AVX512-BF16
)

// Full, as a Mixture's Dim, gives each Gaussian a full covariance.
const Full = -1

// Config holds a density's settings. Of Sigma, K, Dim and Components, those that apply and
// are 0 are chosen on held-out rows. A setting that does not apply must be 0.
type Config struct {
	Estimator Estimator `json:"estimator"`
	// Sigma is the deviation of each Gaussian across its directions. For NonLocal it is
	// the least that may be, and a Mixture adds its square to every variance.
	Sigma float64 `json:"sigma"`
	// K neighbours shape each row's Gaussian, in Manifold and NonLocal.
	K int `json:"k,omitempty"`
	// Dim is the number of each Gaussian's directions. It does not apply to Parzen.
	Dim int `json:"dim,omitempty"`
	// Components is the number of a Mixture's Gaussians.
	Components int `json:"components,omitempty"`
	// Epochs is the exact number of passes for NonLocal or a Mixture. If it is 0, the
	// first takes a number that suits the rows, and the second runs until it settles.
	Epochs int `json:"epochs,omitempty"`

	// These are for NonLocal alone, and have defaults. The KMean nearest neighbours, or all K
	// if it is 0, train the Gaussian's mean; Hidden is the number of tanh units; Rate is Adam's.
	KMean  int     `json:"k_mean,omitempty"`
	Hidden int     `json:"hidden,omitempty"`
	Batch  int     `json:"batch,omitempty"`
	Rate   float64 `json:"rate,omitempty"`
	// Precision is that of the network's products in training. Where the CPU lacks it, Float32 is used.
	Precision Precision `json:"precision,omitempty"`

	// Weights, unless nil, has a positive weight for each row. A Parzen or Mixture row of
	// weight 2 counts as two. The others weigh its Gaussian so, but not its use as a neighbour.
	Weights []float64 `json:"-"`
	Seed    uint64    `json:"seed,omitempty"`
	// Workers caps the threads of fitting and of a batch; 0 means GOMAXPROCS.
	Workers int `json:"-"`
	// Progress, if set, hears how fitting goes, on the goroutine that called for it.
	Progress func(Progress) `json:"-"`
}

// Progress tells how far fitting has come.
type Progress struct {
	// Choosing is true while settings are tried. Done then counts the trials, and Total is 0.
	Choosing bool
	// Done of Total is the share of the final fit that is finished.
	Done, Total int
}

// The limits of the settings.
const (
	// Sigma lies between MinSigma and MaxSigma.
	MinSigma, MaxSigma = 1e-30, 1e30
	// MaxValues bounds the directions' size, Gaussians × Dim × columns, and that of a network in training.
	MaxValues = 1<<31 - 1
	// MaxMixtureCols bounds a Mixture's columns, since it forms their covariance.
	MaxMixtureCols = 4096
)

func (c *Config) check() error {
	if err := cmp.Or(estimators.Check(c.Estimator), nn.PrecisionNames.Check(c.Precision)); err != nil {
		return err
	}
	if c.Sigma != 0 && !(c.Sigma >= MinSigma && c.Sigma <= MaxSigma) {
		return check.BadConfig("Sigma is %v, and must be from %v to %v", c.Sigma, MinSigma, MaxSigma)
	}
	dim := c.Dim
	if c.Estimator == Mixture && dim == Full {
		dim = 0
	}
	for _, s := range []struct {
		name  string
		value float64
		users []Estimator
	}{
		{"K", float64(c.K), []Estimator{Manifold, NonLocal}},
		{"Dim", float64(dim), []Estimator{Manifold, NonLocal, Mixture}},
		{"Components", float64(c.Components), []Estimator{Mixture}},
		{"Epochs", float64(c.Epochs), []Estimator{NonLocal, Mixture}},
		{"KMean", float64(c.KMean), []Estimator{NonLocal}},
		{"Hidden", float64(c.Hidden), []Estimator{NonLocal}},
		{"Batch", float64(c.Batch), []Estimator{NonLocal}},
		{"Rate", c.Rate, []Estimator{NonLocal}},
		{"Precision", float64(c.Precision), []Estimator{NonLocal}},
		{"Workers", float64(c.Workers), []Estimator{c.Estimator}},
	} {
		switch {
		case !(s.value >= 0 && s.value <= math.MaxInt32):
			return check.BadConfig("%s is %v", s.name, s.value)
		case s.value != 0 && !slices.Contains(s.users, c.Estimator):
			return check.BadConfig("%s does not apply to %v", s.name, c.Estimator)
		}
	}
	switch {
	case c.K > 0 && c.KMean > c.K:
		return check.BadConfig("KMean is %d, which is more than K", c.KMean)
	case c.K > 0 && c.Dim > c.K && c.Estimator == Manifold:
		return check.BadConfig("Dim is %d, and %d neighbours cannot span so many directions", c.Dim, c.K)
	}
	return nil
}

// values returns the size of the largest arrays that fitting needs.
func (c *Config) values(rows, cols int) float64 {
	n, dim, k := float64(rows), float64(min(c.Dim, cols)), float64(min(c.K, rows))
	switch c.Estimator {
	case Mixture:
		if n = float64(min(c.Components, rows)); c.Dim == Full {
			dim = float64(cols)
		}
		return n * max(dim*float64(cols), float64(rows))
	case NonLocal:
		// Training keeps several copies of the weights and of a batch's units.
		const copies = 8
		outputs := (max(dim, 1) + 1) * float64(cols)
		return max(n*outputs, n*k, copies*float64(c.Hidden)*max(outputs, min(n, float64(c.Batch))))
	}
	return max(n*min(dim, n)*float64(cols), n*k)
}

// complete reports whether nothing is left to choose.
func (c *Config) complete() bool {
	switch c.Estimator {
	case Parzen:
		return c.Sigma != 0
	case Mixture:
		return c.Sigma != 0 && c.Dim != 0 && c.Components != 0
	}
	return c.Sigma != 0 && c.Dim != 0 && c.K != 0
}

func (c *Config) report(p Progress) {
	if c.Progress != nil {
		c.Progress(p)
	}
}

// kept returns the settings that a model holds on to.
func (c Config) kept() Config {
	c.Weights, c.Progress = nil, nil
	return c
}
