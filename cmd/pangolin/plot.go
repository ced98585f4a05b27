package main

import (
	"cmp"
	"context"
	"flag"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/plot"
)

// mostShown bounds the rows in a picture, and so the memory that it takes.
const mostShown = 100_000

const plotDetails = `
WHAT is one of:
  filters           the first layer's weights
  reconstructions   rows of DATA with their reconstructions
  embedding         the codes of DATA in two dimensions, coloured by any labels
  tangents          the tangents at rows of DATA
  spectrum          the Jacobian's singular values, or an energy's curvatures, at rows of DATA
  samples           new rows; for a table, over DATA if it is given
  density           a density or an energy, about the rows of DATA or its own samples
  scores            a detector's scores of DATA against its threshold, coloured by any labels
  loss              the course of training

  pangolin plot tangents cae.model images.idx.gz -compare pca -o tangents.png
  pangolin plot spectrum mae.model table.csv -compare cae.model -o spectrum.svg
  pangolin plot density parzen.model table.csv -compare mparzen.model -o density.png`

func definePlot(flags *flag.FlagSet) action {
	var (
		f       queryFlags
		s       subject
		rate    rateFlag
		compare []string
	)
	f.define(flags)
	rate.define(flags)
	defineNormal(flags, &s.normalLabel)
	defineWalk(flags, &s.walk)
	flags.Var((*count)(&s.n), "n", "the number of `rows`, filters or samples to show (default: what suits the picture)")
	flags.Var((*count)(&s.dim), "dim", "the number of `tangents` or singular values to show")
	flags.Var((*count)(&s.pcaNeighbors), "pca-neighbors", "the number of `rows` that local PCA takes (default: twice -dim, and at least 20)")
	flags.Func("compare", "draw this `model`'s density, spectrum or tangents too, or the tangents of pca or image; may be repeated", func(path string) error {
		compare = append(compare, path)
		return nil
	})
	path := flags.String("o", "", "the .png or .svg `file` to write")

	return func(ctx context.Context, c *console, args []string) error {
		p, err := findPicture(args[0])
		if err != nil {
			return err
		}
		switch {
		case figureWriter(*path) == nil:
			return usagef("-o must name a .png or .svg file")
		case p.data == needsData && len(args) < 3:
			return usagef("plot %s needs DATA", p.name)
		case s.n > mostShown:
			return usagef("-n can be at most %d in a picture", mostShown)
		case compare != nil && !slices.Contains([]string{"density", "spectrum", "tangents"}, p.name):
			return usagef("-compare applies only to plot density, spectrum and tangents")
		}
		if err := cmp.Or(checkOverwrite(*path, slices.Concat(args[1:], compare)...), checkWritable(*path)); err != nil {
			return err
		}
		f.options.Workers, s.workers = f.workers, f.workers
		for i, path := range slices.Concat(args[1:2], compare) {
			if i > 0 && p.name == "tangents" && (path == pcaSource || path == imageSource) {
				s.models = append(s.models, namedModel{name: path})
				continue
			}
			m, err := loadModel(ctx, path, f.runFlags)
			if err != nil {
				return err
			}
			if err := p.need.check(path, m); err != nil {
				return err
			}
			if m, err = rate.apply(c, m); err != nil {
				return err
			}
			s.models = append(s.models, namedModel{m, filepath.Base(path) + " (" + m.Kind() + ")"})
		}
		if len(args) == 3 && p.data != ignoresData {
			f.noteUnknownMeans(c, s.model())
			if s.data, err = f.loadForPlot(ctx, c, s.model(), args[2], p.name == "embedding" || p.name == "scores"); err != nil {
				return err
			}
			noteOddPixels(c, s.model(), s.data)
		}
		s.console, s.walk.Seed = c, f.seed
		return s.draw(ctx, p.figure, *path)
	}
}

func findPicture(name string) (picture, error) {
	var names []string
	for _, p := range pictures {
		if p.name == name {
			return p, nil
		}
		names = append(names, p.name)
	}
	return picture{}, usagef("cannot plot %q; choose from %s", name, strings.Join(names, ", "))
}

// loadForPlot reads m's columns. If labels are wanted and no flag gives them,
// they come from the column that held them in training, when the file has it.
func (f *dataFlags) loadForPlot(ctx context.Context, c *console, m *pangolin.Model, path string, wantLabels bool) (*dataset.Data, error) {
	opts := m.ReadOptions(f.options)
	if wantLabels && opts.Label == "" && f.labels == "" && m.LabelColumn() != "" && canReadTwice(path) {
		labelled := opts
		labelled.Label = m.LabelColumn()
		data, err := f.load(ctx, c, path, labelled)
		if !lacksLabels(err) {
			return data, err
		}
	}
	return f.load(ctx, c, path, opts)
}

// figureWriter returns the writer of the format that path names, or nil.
func figureWriter(path string) func(io.Writer, plot.Figure) error {
	switch extension(path) {
	case ".png":
		return plot.WritePNG
	case ".svg":
		return plot.WriteSVG
	}
	return nil
}
