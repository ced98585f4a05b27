package dataset

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/io/images"
	"github.com/pangolin-ml/pangolin/io/internal/array"
	"github.com/pangolin-ml/pangolin/mat"
)

// An imageSource has a row for each of some images.
type imageSource struct {
	count int
	name  func(i int) string
	with  func(i int, use func(*images.Image) error) error // opens an image for a while
	notes []string

	shape Shape
	next  int // the number of the next image
	floatRow
}

// imageTable has the one image in src as its one row.
func imageTable(src io.Reader, opts Options) (*table, error) {
	im, err := images.Open(src)
	if err != nil {
		return nil, err
	}
	s := &imageSource{
		count: 1,
		name:  func(int) string { return "the image" },
		with:  func(_ int, use func(*images.Image) error) error { return use(im) },
	}
	return s.table(opts)
}

// table settles the rows' shape: the one wanted, or else that of all the images.
func (s *imageSource) table(opts Options) (*table, error) {
	want, shapes := opts.Shape, make([]Shape, s.count)
	if err := par.Each(context.Background(), opts.Workers, s.count, func(i, _ int) error {
		return s.with(i, func(im *images.Image) error { shapes[i] = Shape(im.Shape); return nil })
	}); err != nil {
		return nil, err
	}
	s.shape = cmp.Or(want, shapes[0])
	s.shape.Channels = cmp.Or(s.shape.Channels, 1)
	resized, greyed := 0, 0
	for i, shape := range shapes {
		if shape.Height != s.shape.Height || shape.Width != s.shape.Width {
			if resized++; want.IsZero() {
				return nil, fmt.Errorf("%w: %s is %v, but %s is %v; resize them all with the shape option", ErrShape, s.name(0), shapes[0], s.name(i), shape)
			}
		}
		if want.IsZero() {
			s.shape.Channels = max(s.shape.Channels, shape.Channels)
		} else if shape.Channels > s.shape.Channels {
			greyed++
		}
	}
	if resized > 0 {
		s.notes = append(s.notes, fmt.Sprintf("images resized to %dx%d: %d", s.shape.Height, s.shape.Width, resized))
	}
	if greyed > 0 {
		s.notes = append(s.notes, fmt.Sprintf("colour images turned grey: %d", greyed))
	}

	width, ok := array.Count([]int{s.shape.Height, s.shape.Width, s.shape.Channels}, MaxColumns)
	switch {
	case !ok:
		return nil, fmt.Errorf("%w: an image of %v has over %d values; shrink it with the shape option", ErrLimit, s.shape, MaxColumns)
	case s.shape.Channels != 1 && s.shape.Channels != 3:
		return nil, fmt.Errorf("%w: PNG and JPEG give 1 or 3 channels, not %d", ErrShape, s.shape.Channels)
	}
	return &table{source: s, width: width, rows: s.count, exact: true, shape: s.shape}, nil
}

func (s *imageSource) Next() error {
	if s.next == s.count {
		return io.EOF
	}
	if s.floatRow == nil {
		s.floatRow = make(floatRow, s.shape.Size())
	}
	s.next++
	return s.decode(s.floatRow, s.next-1)
}

func (s *imageSource) readBlock(dst mat.Matrix, workers int) (rows int, finite bool, err error) {
	// A fault waits for its turn, so that the rows above it are delivered first.
	faults := make([]error, dst.Rows)
	err = par.Each(context.Background(), workers, dst.Rows, func(i, _ int) error {
		faults[i] = s.decode(dst.Row(i), s.next+i)
		return faults[i]
	})
	if rows = dst.Rows; err != nil {
		rows = slices.Index(faults, err)
	}
	s.next += rows
	return rows, true, err
}

func (s *imageSource) decode(dst []float32, i int) error {
	return s.with(i, func(im *images.Image) error { return im.Read(dst, images.Shape(s.shape)) })
}

func (s *imageSource) Ready() bool          { return s.next < s.count }
func (s *imageSource) Notes() []string      { return s.notes }
func (s *imageSource) place(row int) string { return s.name(row) }
