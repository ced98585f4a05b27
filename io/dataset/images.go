package dataset

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/io/images"
	"github.com/pangolin-ml/pangolin/io/internal/array"
	"github.com/pangolin-ml/pangolin/mat"
)

// An imageSource has a row for each of some images. It decodes a few at a time, on several threads.
type imageSource struct {
	count   int
	name    func(i int) string
	with    func(i int, use func(*images.Image) error) error // opens an image for a while
	workers int
	notes   []string

	shape   Shape
	next    int        // the number of the next image
	decoded mat.Matrix // the current row, and those ready after it
	faults  []error    // one for each of those
	buffer  mat.Matrix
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
	return s.table(opts.Shape)
}

// table settles the rows' shape: the one wanted, or else that of all the images.
func (s *imageSource) table(want Shape) (*table, error) {
	shapes := make([]Shape, s.count)
	for i := range shapes {
		if err := s.with(i, func(im *images.Image) error { shapes[i] = Shape(im.Shape); return nil }); err != nil {
			return nil, err
		}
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
	return &table{source: s, width: width, rows: s.count, shape: s.shape}, nil
}

func (s *imageSource) Next() error {
	switch {
	case s.next == s.count:
		return io.EOF
	case s.decoded.Rows > 1:
		s.decoded, s.faults = s.decoded.Slice(1, s.decoded.Rows), s.faults[1:]
	default:
		s.decodeAhead()
	}
	s.next++
	return s.faults[0]
}

func (s *imageSource) decodeAhead() {
	s.buffer.Resize(min(s.count-s.next, MaxColumns/s.shape.Size(), 256), s.shape.Size())
	s.decoded, s.faults = s.buffer, make([]error, s.buffer.Rows)
	// A fault waits for its turn, so that the rows above it are delivered first.
	_ = par.Each(context.Background(), s.workers, s.decoded.Rows, func(i, _ int) error {
		s.faults[i] = s.with(s.next+i, func(im *images.Image) error { return im.Read(s.decoded.Row(i), images.Shape(s.shape)) })
		return nil
	})
}

func (s *imageSource) Ready() bool     { return s.next < s.count }
func (s *imageSource) Notes() []string { return s.notes }
func (s *imageSource) place() string   { return s.name(s.next - 1) }

func (s *imageSource) Text(column int) string { return fmt.Sprint(s.decoded.At(0, column)) }

func (s *imageSource) numbers(dst []float64, columns []int) (int, error) {
	row := s.decoded.Row(0)
	for j, column := range columns {
		dst[j] = float64(row[column])
	}
	return 0, nil
}
