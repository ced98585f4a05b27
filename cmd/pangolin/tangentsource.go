package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/io/dataset"
)

// The values of -tangents that name no file.
const (
	imageSource = "image"
	pcaSource   = "pca"
)

// sourceFlags are -tangents, which each kind describes for itself, and the settings of its sources.
type sourceFlags struct {
	name  string
	image pangolin.ImageTangents
	pca   pangolin.LocalPCA
}

func (s *sourceFlags) define(flags *flag.FlagSet) {
	flags.Var((*positive)(&s.image.Sigma), "slope-blur", "smooth images by this many `pixels` to find their tangents")
	flags.Var((*edges)(&s.image.RepeatEdges), "edges", "`what` lies beyond an image: background, or repeat for photographs")
	flags.Var((*count)(&s.pca.Neighbors), "pca-neighbors", "the number of `rows` that local PCA takes")
}

// edges says whether an image's edges repeat beyond it.
type edges bool

func (repeat *edges) String() string {
	if *repeat {
		return "repeat"
	}
	return "background"
}

func (repeat *edges) Set(text string) error {
	if *repeat = text == "repeat"; text != repeat.String() {
		return errors.New("want background or repeat")
	}
	return nil
}

// resolve returns the source, or nil if none is named. A model decides which columns are read.
func (s *sourceFlags) resolve(ctx context.Context, run runFlags, reading *dataset.Options) (pangolin.TangentSource, error) {
	switch {
	case s.name != imageSource && s.image != pangolin.ImageTangents{}:
		return nil, usagef("-blur, -slope-blur and -edges need -tangents image")
	case s.name != pcaSource && s.pca != pangolin.LocalPCA{}:
		return nil, usagef("-pca-neighbors needs -tangents pca")
	case s.name == "":
		return nil, nil
	case s.name == imageSource:
		return s.image, nil
	case s.name == pcaSource:
		return s.pca, nil
	}
	m, err := loadModel(ctx, s.name, run)
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("-tangents takes image, pca or a model: %w", err)
	} else if err != nil {
		return nil, err
	}
	*reading = m.ReadOptions(*reading)
	return m, nil
}

func (s *sourceFlags) checkShape(data *dataset.Data) error {
	if s.name == imageSource && data.Shape.IsZero() {
		return usagef("-tangents image needs the images' size: give -shape")
	}
	return nil
}
