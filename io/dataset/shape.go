package dataset

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/pangolin-ml/pangolin/io/internal/array"
)

// A Shape describes rows that are images, stored line by line with each
// pixel's channels together. The zero Shape means that they are not images.
type Shape struct {
	Height, Width, Channels int
}

// ParseShape parses HxW or HxWxC.
func ParseShape(text string) (Shape, error) {
	parts := strings.Split(strings.ReplaceAll(strings.ToLower(text), "×", "x"), "x")
	dims := []int{0, 0, 1}
	for i, part := range parts[:min(len(parts), len(dims))] {
		dims[i], _ = strconv.Atoi(part) // a failure gives a length that is refused below
	}
	if n, _ := array.Count(dims, MaxColumns); n == 0 || len(parts) > len(dims) {
		return Shape{}, fmt.Errorf("%w: want a shape such as 28x28 or 32x32x3, not %q", ErrOption, text)
	}
	return Shape{dims[0], dims[1], dims[2]}, nil
}

// IsZero reports whether the rows are not images.
func (s Shape) IsZero() bool { return s == Shape{} }

// Size returns the number of values in an image.
func (s Shape) Size() int { return s.Height * s.Width * s.Channels }

// String returns s as ParseShape reads it.
func (s Shape) String() string {
	if s.Channels == 1 {
		return fmt.Sprintf("%dx%d", s.Height, s.Width)
	}
	return fmt.Sprintf("%dx%dx%d", s.Height, s.Width, s.Channels)
}

// Set parses text into s, which makes *Shape a [flag.Value].
func (s *Shape) Set(text string) (err error) {
	*s, err = ParseShape(text)
	return err
}

// imageShape returns the shape of an array's rows, given its other dimensions.
func imageShape(dims []int) (s Shape, note string) {
	const maxChannels = 4
	switch {
	case len(dims) == 2:
		return Shape{dims[0], dims[1], 1}, ""
	case len(dims) != 3:
		return Shape{}, ""
	case dims[0] > maxChannels || dims[2] <= maxChannels:
		return Shape{dims[0], dims[1], dims[2]}, ""
	case dims[0] > 1:
		note = "the images' channels come first, so each is read as grey planes, one above another"
	}
	return Shape{dims[0] * dims[1], dims[2], 1}, note
}
