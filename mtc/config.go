package mtc

import (
	"cmp"
	"math"
	"time"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/nn"
	"github.com/pangolin-ml/pangolin/tangentdist"
)

const (
	// Off sets a number to none, where 0 would leave the choice to the package.
	Off = check.Off
	// Unlabeled is the label of a row that has none.
	Unlabeled = -1
)

// A Config holds the settings of training. Every zero field is chosen from the
// data, and [Model.Config] tells what was chosen.
type Config struct {
	// Encoder, if set, is copied and fine-tuned. Otherwise a denoising encoder with
	// ReLU layers of the Hidden widths is trained for Pretraining passes, or none if Off.
	Encoder     *ae.Model `json:"-"`
	Hidden      []int     `json:"hidden"`
	Pretraining int       `json:"pretraining"`

	// Source, Dim and Neighbors give the tangents, as in [tangentdist.Config]: by default
	// those of local PCA. They take Dim bytes for each value of the data.
	Source    tangentdist.Source `json:"-"`
	Dim       int                `json:"dim"`
	Neighbors int                `json:"neighbors,omitempty"`

	// TangentStep is the root mean square length of the random step along a row's
	// tangents, and AdversarialStep the length of the other. By default they are shares
	// of the distance between classes, which for a table short trials may lower.
	TangentStep     float64 `json:"tangent_step"`
	AdversarialStep float64 `json:"adversarial_step"`
	// Agreement weighs the loss of rows without labels. The labelled rows' mean loss has weight 1.
	Agreement float64 `json:"agreement"`
	// TangentPenalty is β in β·Σᵤ‖(∂p/∂x)u‖², for the probabilities p and unit tangents u. It is off by default.
	TangentPenalty float64 `json:"tangent_penalty"`
	// Reconstruction weighs the encoder's own loss, through its decoder. It is off by default.
	Reconstruction float64 `json:"reconstruction"`
	// WeightDecay adds ½·WeightDecay·‖W‖², with W as it would be for standardised data. Reported losses leave it out.
	WeightDecay float64 `json:"weight_decay"`

	// Rate is Adam's highest, which is reached after a warm-up and then falls as a cosine.
	Rate  float64 `json:"rate"`
	Batch int     `json:"batch"`
	// Epochs is the number of passes over all rows in fine-tuning. No labels are held out.
	Epochs int    `json:"epochs"`
	Seed   uint64 `json:"seed"`
	// Precision is that of training's products. Where the CPU lacks it, float32 is used.
	Precision ae.Precision `json:"precision,omitempty"`

	// Checkpoint names a file in which Fit saves its state, once CheckpointEvery (by default 30
	// seconds) has passed and an epoch or the encoder is done. Given the same data and settings,
	// Fit resumes from it, to the same bits. It is the caller's to delete.
	Checkpoint      string        `json:"-"`
	CheckpointEvery time.Duration `json:"-"`

	// Workers caps the threads; 0 means GOMAXPROCS. It never changes the result.
	Workers int `json:"-"`
	// Progress, if set, is called after every step, on the goroutine that called Fit.
	Progress func(Progress) `json:"-"`
}

// Progress tells how far training has come. The stages are the encoder, the tangents, any trials and
// fine-tuning, less any that is not needed. That of the tangents has no epochs and no loss.
type Progress = ae.Progress

// An Epoch records one pass of fine-tuning. Its HeldOut loss is that of a fixed sample of training rows.
type Epoch = ae.Epoch

// Tangents that would take more than maxTangentBytes are refused.
const maxTangentBytes = min(1<<34, math.MaxInt/2)

func (c *Config) usesTangents() bool { return c.TangentStep != Off || c.TangentPenalty > 0 }

// check takes the settings as given. Those of the encoder and the tangents are checked by their packages.
func (c *Config) check(cols int) error {
	if err := cmp.Or(
		check.AmountOrOff("TangentStep", c.TangentStep), check.AmountOrOff("AdversarialStep", c.AdversarialStep),
		check.AmountOrOff("Agreement", c.Agreement), check.AmountOrOff("TangentPenalty", c.TangentPenalty),
		check.AmountOrOff("Reconstruction", c.Reconstruction), check.AmountOrOff("WeightDecay", c.WeightDecay),
		check.AmountOrOff("Pretraining", float64(c.Pretraining)), check.Amount("Rate", c.Rate),
		check.Amount("CheckpointEvery", c.CheckpointEvery.Seconds()),
		check.Count("Batch", c.Batch), check.Count("Epochs", c.Epochs), check.Count("Workers", c.Workers),
		check.Count("Dim", c.Dim), check.Count("Neighbors", c.Neighbors), nn.PrecisionNames.Check(c.Precision),
	); err != nil {
		return err
	}
	switch {
	case !c.usesTangents() && (c.Source != nil || c.Dim != 0 || c.Neighbors != 0):
		return check.BadConfig("Source, Dim and Neighbors need a TangentStep or a TangentPenalty")
	case c.Encoder != nil && (len(c.Hidden) > 0 || c.Pretraining > 0):
		return check.BadConfig("Hidden and Pretraining do not apply to a given Encoder")
	case c.Encoder != nil && c.Encoder.Width() != cols:
		return check.Width("the data", cols, c.Encoder.Width())
	}
	if c.Encoder != nil && c.Reconstruction > 0 {
		if _, decoder := c.Encoder.Layers(); len(decoder) == 0 {
			return check.BadConfig("Reconstruction needs an Encoder with a decoder")
		}
	}
	return nil
}

// checkSize takes complete settings.
func (c *Config) checkSize(d *data) error {
	if code := c.Hidden[len(c.Hidden)-1]; float64(code)*float64(d.classes) > check.MaxValues {
		return check.BadConfig("%d classes on %d units make over %d weights", d.classes, code, check.MaxValues)
	}
	return check.Batch(c.Batch, check.Units(d.Cols+d.classes, c.Hidden))
}
