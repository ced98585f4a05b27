package tangentdist

import (
	"cmp"
	"math"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/enum"
	"github.com/pangolin-ml/pangolin/knn"
)

const (
	// Off sets a number to none, where 0 would leave the choice to the package.
	Off = -1
	// All, as the length of the shortlist, makes the search exact.
	All = -1
)

// Config holds a model's settings. The zero value gives two-sided distance with local
// PCA, and [Model.Config] tells what was chosen.
type Config struct {
	// Source gives the tangents. Nil means local PCA of the rows.
	Source Source `json:"-"`
	// Dim is the number of tangents at a point, up to 256. 0 means all of an Image's, or
	// what the source's Dim method gives, or else an estimate of the rows' dimension.
	Dim int `json:"dim"`
	// Neighbors is the number of rows that local PCA takes. 0 means 20, or a tenth
	// of the rows if that is fewer, but at least twice Dim.
	Neighbors int `json:"neighbors,omitempty"`
	// Step is how far an AutoEncoder's input is moved along each of its tangents, to see
	// where the reconstruction goes. 0 means a twentieth of the rows' root mean square
	// distance from their mean, and Off keeps the encoder's own tangents.
	Step float64 `json:"step,omitempty"`
	// Sides says whose planes are used.
	Sides Sides `json:"sides"`
	// Penalty times the squared length of a slide along a plane is added to the
	// squared distance. Off means none. 0 means none for an Image, 0.4 for local PCA, and
	// otherwise 0.1; with labels, leave-one-out may raise the last two.
	Penalty float64 `json:"penalty"`
	// Shortlist is the number of Euclidean neighbours that are ranked; 0 means 100.
	// A search for more than that ranks as many as it returns.
	Shortlist int `json:"shortlist"`
	// Rule turns neighbours into a class. What it leaves open is chosen by leave-one-out.
	knn.Rule `json:"rule"`

	// Borrow makes Fit refer to the caller's rows, which must then never change, and
	// not copy them. Images that are blurred are copied all the same.
	Borrow bool `json:"-"`
	// Workers caps the threads of fitting and of a batch; 0 means GOMAXPROCS.
	// A source that takes whole batches keeps its own cap.
	Workers int `json:"-"`
	// Progress, if set, hears how many of a batch's queries are done. In Fit it hears of
	// the rows' tangents, and then of leave-one-out. It is called on the caller's goroutine.
	Progress func(done, total int) `json:"-"`
}

const (
	defaultShortlist = 100
	// Local PCA points straight at other rows, so its planes are trusted least.
	learnedPenalty, pcaPenalty = 0.1, 0.4
	// A distance takes about Dim² times the work of a Euclidean one.
	mostDim = 256
)

// Sides says whose tangent planes a distance uses.
type Sides int

const (
	// Both measures from the query's plane to the row's.
	Both Sides = iota
	// Query measures from the query's plane to the row, so that no tangents are stored.
	Query
	// Rows measures from the query to the row's plane, so that a search needs no source.
	Rows
)

var sidesNames = enum.Names[Sides]{Setting: "sides", Values: []string{"both", "query", "rows"}}

func (s Sides) String() string { return sidesNames.String(s) }

// MarshalText returns the setting's name.
func (s Sides) MarshalText() ([]byte, error) { return sidesNames.Marshal(s) }

// UnmarshalText sets the sides by name.
func (s *Sides) UnmarshalText(text []byte) error { return sidesNames.Unmarshal(s, text) }

// check takes settings before or after the defaults are in, for rows of the given width.
func (c *Config) check(width int) error {
	image, isImage := c.Source.(*Image)
	switch {
	case c.Dim < 0 || c.Neighbors < 0 || c.Workers < 0:
		return check.BadConfig("Dim is %d, Neighbors %d and Workers %d, and none can be negative", c.Dim, c.Neighbors, c.Workers)
	case c.Dim > mostDim:
		return check.BadConfig("Dim is %d, and the limit is %d", c.Dim, mostDim)
	case c.Shortlist < All:
		return check.BadConfig("Shortlist is %d, and must be positive or All", c.Shortlist)
	case c.Neighbors > 0 && c.Source != nil:
		return check.BadConfig("Neighbors is for local PCA, but there is a Source")
	case c.Step != Off && !(c.Step >= 0 && c.Step <= math.MaxFloat32):
		return check.BadConfig("Step is %v, and must be positive and finite, or Off", c.Step)
	case isImage && image == nil:
		return check.BadConfig("the Source is a nil *Image")
	case image != nil && image.size() != width:
		return check.BadConfig("the images have %d values, and the rows %d", image.size(), width)
	case image != nil && c.Dim > ImageTangents:
		return check.BadConfig("Dim is %d, and an image has %d tangents", c.Dim, ImageTangents)
	case image == nil && c.Dim > width:
		return check.BadConfig("Dim is %d, and the rows have %d columns", c.Dim, width)
	case c.Penalty == Off:
		return cmp.Or(sidesNames.Check(c.Sides), c.Rule.Check())
	}
	return cmp.Or(checkPenalty(c.Penalty), sidesNames.Check(c.Sides), c.Rule.Check())
}
