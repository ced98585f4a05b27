package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mtc"
)

type mtcSettings struct {
	pangolin.MTC
	source             sourceFlags
	encoder, unlabeled string
	model              string          // that -o names
	reading            dataset.Options // of DATA
}

func (s *mtcSettings) define(flags *flag.FlagSet) {
	flags.StringVar(&s.unlabeled, "unlabeled", "", "a `file` of more rows, which need no labels")
	flags.StringVar(&s.encoder, "encoder", "", "start from the auto-encoder in this `file`, and train none")
	flags.Var((*counts)(&s.Hidden), "hidden", "the encoder's `widths`, as 1000,500")
	flags.Var((*passes)(&s.Pretraining), "pretraining", "the encoder's own `passes`, or 0 to start from random weights")

	flags.StringVar(&s.source.name, "tangents", "", "the tangents' `source`: pca (the default), image, or the file of an auto-encoder or an energy")
	s.source.define(flags)
	flags.Var((*count)(&s.Dim), "dim", "the number of `tangents` at a row")
	flags.Var((*amount)(&s.TangentStep), "tangent-step", "the `length` of the random step along the tangents, in scaled units, or 0 for none")
	flags.Var((*amount)(&s.AdversarialStep), "adversarial-step", "the `length` of the step against a row's class, or 0 for none")
	flags.Var((*amount)(&s.Agreement), "agreement", "the `weight` of unlabelled rows keeping their class across the steps")
	flags.Var((*amount)(&s.TangentPenalty), "tangent-penalty", "the `weight` of the probabilities' slope along the tangents (unset: none)")
	flags.Var((*amount)(&s.Reconstruction), "reconstruction", "the `weight` of the encoder's own loss (unset: none)")
	flags.Var((*amount)(&s.WeightDecay), "weight-decay", "the `weight` of half the weights' squared norm")

	flags.Var((*positive)(&s.Rate), "rate", "the peak learning `rate`")
	flags.Var((*count)(&s.Batch), "batch", "the `rows` in a batch")
	flags.Var((*count)(&s.Epochs), "epochs", "the `passes` of fine-tuning")
	flags.StringVar(&s.Checkpoint, "checkpoint", "", "the `file` that a long run saves to and resumes from (default: that of -o, with .checkpoint added)")
}

// passes is a count of which 0 means none.
type passes int

func (n *passes) String() string { return (*count)(n).String() }

func (n *passes) Set(text string) error {
	err := (*countOrNone)(n).Set(text)
	*n = cmp.Or(*n, mtc.Off)
	return err
}

func (s *mtcSettings) prepare(ctx context.Context, _ string, run runFlags, reading *dataset.Options) (err error) {
	s.Seed, s.Workers, s.Precision = run.seed, run.workers, run.precision
	if err := s.placeCheckpoint(run.model); err != nil {
		return err
	}
	if s.unlabeled == "-" {
		return usagef("-unlabeled must name a file")
	}
	if s.source.name == "" && s.source.pca != (pangolin.LocalPCA{}) {
		s.source.name = pcaSource
	}
	given := *reading
	if s.Tangents, err = s.source.resolve(ctx, run, reading); err != nil {
		return err
	}
	if s.encoder != "" {
		if s.Base, err = loadModel(ctx, s.encoder, run); err != nil {
			return err
		}
		*reading = s.Base.ReadOptions(given)
	}
	s.reading = *reading
	return nil
}

// placeCheckpoint puts it beside the model by default. A pipe or a device has no such place.
func (s *mtcSettings) placeCheckpoint(model string) error {
	s.model = model
	if info, err := os.Stat(model); s.Checkpoint == "" && err == nil && !info.Mode().IsRegular() {
		return nil
	}
	s.Checkpoint = cmp.Or(s.Checkpoint, model+".checkpoint")
	if err := checkWritable(s.Checkpoint); err != nil {
		return fmt.Errorf("-checkpoint: %w", err)
	}
	return nil
}

func (s *mtcSettings) train(ctx context.Context, c *console, data *dataset.Data, config pangolin.Config) (m *pangolin.Model, err error) {
	if data.Labels == nil {
		return nil, usagef("mtc needs labels: give -label or -labels")
	}
	if err := s.source.checkShape(data); err != nil {
		return nil, err
	}
	if s.unlabeled != "" {
		if s.Unlabeled, err = new(dataFlags).load(ctx, c, s.unlabeled, s.optionsLike(data)); err != nil {
			return nil, err
		}
	}
	if _, err := os.Stat(s.Checkpoint); err == nil {
		c.notef("resuming from %s", s.Checkpoint)
	}
	m, err = trainNetwork(ctx, c, data, config, false, func(report func(mtc.Progress)) pangolin.Method {
		s.Progress = report
		return s.MTC
	})
	if errors.Is(err, mtc.ErrDiverged) {
		err = errors.Join(err, s.finish()) // it would only diverge again
	}
	return m, err
}

// optionsLike returns the options that read data's columns from a file, which may lack the others.
func (s *mtcSettings) optionsLike(data *dataset.Data) dataset.Options {
	o := s.reading
	o.Optional = slices.Concat(o.Optional, o.Drop)
	if data.LabelColumn != "" {
		o.Optional = append(o.Optional, data.LabelColumn)
	}
	o.Label, o.Drop, o.Keep, o.Width, o.Shape = "", nil, data.Columns, data.X.Cols, data.Shape
	return o
}

func (s *mtcSettings) finish() error {
	if checkOverwrite(s.Checkpoint, s.model) != nil {
		return nil // it is another name for the model, which has taken its place
	}
	if err := os.Remove(s.Checkpoint); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (s *mtcSettings) recall(m *pangolin.Model) []fact {
	s.Config = m.MTC().Config()
	s.Pretraining, s.source.pca.Neighbors = max(0, s.Pretraining), s.Neighbors
	return append(networkFacts(m, s.Seed), fact{name: "edges"})
}
