package energy

import (
	"cmp"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/enum"
	"github.com/pangolin-ml/pangolin/internal/nn"
)

// A Method is a way to train an energy. The package comment has the formulas.
type Method int

const (
	// Auto is Manifold if Dim is given, or if the rows lie close together on a
	// manifold of at most half their width. Otherwise it is Denoising.
	Auto Method = iota
	// Manifold is denoising score matching with the manifold bias.
	Manifold
	// Denoising is denoising score matching. It fits the data blurred by Sigma.
	Denoising
	// ScoreMatching fits the data itself. It is exact for one hidden layer, and takes ΔE from random probes for more.
	ScoreMatching
)

var methodNames = enum.Names[Method]{Setting: "method", Values: []string{"auto", "manifold", "denoising", "score-matching"}}

func (m Method) String() string                   { return methodNames.String(m) }
func (m Method) MarshalText() ([]byte, error)     { return methodNames.Marshal(m) }
func (m *Method) UnmarshalText(text []byte) error { return methodNames.Unmarshal(m, text) }

// A Precision is that of the factors in training's products. Sums, weights and queries are always float32.
type Precision = nn.Precision

const (
	Float32  = nn.Float32
	BFloat16 = nn.BFloat16 // faster for wide layers, on CPUs with AVX512-BF16
)

// Off sets a term's weight to none, where 0 would leave the choice to the package.
const Off = check.Off

// A Config holds the settings of training. Every zero field is chosen from the
// data and the method, and [Model.Config] tells what was chosen.
type Config struct {
	Method Method `json:"method"`
	// Hidden lists the widths of φ's hidden layers.
	Hidden []int `json:"hidden"`
	// Sigma is σ, in the data's units: the deviation of the noise in denoising, and that
	// of the valley's walls under the manifold bias. In plain score matching it only
	// sets the Gaussian from which training starts, and which the tails follow.
	Sigma float64 `json:"sigma"`

	// Rank and Projection are γ₁ and γ₂ in γ₁(tr A − Dim)² + γ₂‖A² − A‖².
	// Manifold chooses them, but any method takes them.
	Rank       float64 `json:"rank"`
	Projection float64 `json:"projection"`
	Dim        int     `json:"dim"`

	// Rate is Adam's.
	Rate  float64 `json:"rate"`
	Batch int     `json:"batch"`
	// Epochs is the exact number of passes over all rows. If it is 0, some rows are
	// held out, and training stops when their loss does.
	Epochs int    `json:"epochs"`
	Seed   uint64 `json:"seed"`
	// Precision is that of training's products. Float32 is used where the CPU lacks it, and for
	// the manifold bias and deep score matching, whose finite differences it would drown.
	Precision Precision `json:"precision,omitempty"`

	// Workers caps the threads; 0 means GOMAXPROCS. It never changes the result.
	Workers int `json:"-"`
	// Progress, if set, is called after every step, on the goroutine that called Fit.
	Progress func(Progress) `json:"-"`
}

// Limits, beyond which a setting is refused before any memory is taken.
const (
	// maxUnits bounds a layer's width and the number of eigenvalues, and so the matrix whose spectrum is taken.
	maxUnits = 4096
	// Sigma lies within this factor of the data's spread. Further off, float32 loses the one in the other.
	sigmaRange = 1e4
)

// checkRanges checks each setting by itself, before or after the defaults are in.
func (c *Config) checkRanges() error {
	return cmp.Or(
		check.Amount("Sigma", c.Sigma), check.Amount("Rate", c.Rate),
		check.AmountOrOff("Rank", c.Rank), check.AmountOrOff("Projection", c.Projection),
		check.Count("Dim", c.Dim), check.Count("Batch", c.Batch), check.Count("Epochs", c.Epochs), check.Count("Workers", c.Workers),
		check.Hidden(c.Hidden, maxUnits), methodNames.Check(c.Method), nn.PrecisionNames.Check(c.Precision),
	)
}

// checkFit checks that complete settings suit data of the given width and spread.
func (c *Config) checkFit(cols int, spread float64) error {
	switch {
	case c.Dim > min(cols, c.Hidden[0]):
		return check.BadConfig("Dim is %d, but the data or the first layer is only %d wide", c.Dim, min(cols, c.Hidden[0]))
	case !(c.Sigma >= spread/sigmaRange && c.Sigma <= spread*sigmaRange):
		return check.BadConfig("Sigma is %.3g, and must be within a factor of %g of the data's deviation, %.3g", c.Sigma, sigmaRange, spread)
	}
	// A step traces the network at up to four points a row, with eight buffers for each unit.
	const buffers = 4 * 8
	return cmp.Or(check.Weights(cols, c.Hidden), check.Batch(c.Batch, buffers*check.Units(cols, c.Hidden)))
}
