package pangolin

import (
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/tangentdist"
)

// A TangentSource gives a method the directions in which the data varies at a
// row. It is [ImageTangents], [LocalPCA], or a *[Model] that is an auto-encoder
// or an energy of the same columns. Such a model may scale them in another way,
// and is saved with the one that uses it.
type TangentSource interface {
	// configure makes it the source for the rows of m, once scaled.
	configure(c *tangentdist.Config, m *Model) error
}

// ImageTangents are Simard's seven deformations of an image, with the settings
// of [tangentdist.ImageConfig].
type ImageTangents struct {
	Blur, Sigma float64
	RepeatEdges bool
}

func (t ImageTangents) configure(c *tangentdist.Config, m *Model) (err error) {
	s := m.Shape()
	if s.IsZero() {
		return check.BadConfig("image tangents need the images' Shape, and the data has none")
	}
	c.Source, err = tangentdist.NewImage(tangentdist.ImageConfig{
		Height: s.Height, Width: s.Width, Channels: s.Channels,
		Blur: t.Blur, Sigma: t.Sigma, RepeatEdges: t.RepeatEdges,
	})
	return err
}

// LocalPCA takes the principal directions of a row's nearest training rows.
type LocalPCA struct {
	Neighbors int // their number; 0 leaves the choice to package tangentdist
}

func (l LocalPCA) configure(c *tangentdist.Config, _ *Model) error {
	c.Neighbors = l.Neighbors
	return nil
}

func (m *Model) configure(c *tangentdist.Config, user *Model) (err error) {
	c.Source, err = newLearnedTangents(m, user, c.Workers)
	return err
}

// tangentSourceOf undoes configure.
func tangentSourceOf(c tangentdist.Config) TangentSource {
	switch source := c.Source.(type) {
	case *tangentdist.Image:
		image := source.Config()
		return ImageTangents{Blur: image.Blur, Sigma: image.Sigma, RepeatEdges: image.RepeatEdges}
	case *learnedTangents:
		return source.model
	case encoderTangents:
		return source.model
	}
	return LocalPCA{Neighbors: c.Neighbors}
}
