package main

import (
	"cmp"
	"context"
	"io"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/internal/atomicfile"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
)

// A subject is what a picture is drawn from.
type subject struct {
	console      *console
	models       []namedModel  // only a density, a spectrum and tangents show more than the first
	data         *dataset.Data // read with the first model's options, or nil
	n, dim       int           // 0 leaves the choice to the picture
	pcaNeighbors int           // likewise
	walk         pangolin.SampleConfig
	normalLabel  string
	workers      int
}

// A namedModel that has only a name stands for a value of -tangents.
type namedModel struct {
	*pangolin.Model
	name string
}

func (s subject) model() *pangolin.Model { return s.models[0].Model }

func (s subject) hasImages() bool { return !s.model().Shape().IsZero() }

// howMany returns the number of things to show, given what suits images and a table.
func (s subject) howMany(images, table int) int {
	if s.hasImages() {
		return cmp.Or(s.n, images)
	}
	return cmp.Or(s.n, table)
}

// rows returns the rows to show: the first images of a file, or rows from all
// through a table or a folder, which is in order of class.
func (s subject) rows(images, table int) *dataset.Data {
	n := s.howMany(images, table)
	if s.hasImages() && s.data.Files == nil {
		return pick(s.data, n, n)
	}
	return pick(s.data, n, s.data.X.Rows)
}

// pick returns up to n rows, evenly spaced among the first ones of data.
func pick(data *dataset.Data, n, among int) *dataset.Data {
	among = min(among, data.X.Rows)
	picked := *data
	picked.X, picked.Labels, picked.Files = mat.New(min(n, among), data.X.Cols), nil, nil
	for k := range picked.X.Rows {
		i := int(int64(k) * int64(among) / int64(picked.X.Rows))
		copy(picked.X.Row(k), data.X.Row(i))
		if data.Labels != nil {
			picked.Labels = append(picked.Labels, data.Labels[i])
		}
	}
	return &picked
}

// draw writes a picture of s to path.
func (s subject) draw(ctx context.Context, makeFigure figureMaker, path string) error {
	figure, err := makeFigure(s, ctx)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, func(w io.Writer) error { return cmp.Or(figureWriter(path)(w, figure), ctx.Err()) })
}
