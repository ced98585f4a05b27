package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/io/dataset"
)

const evalDetails = `
An auto-encoder gives its mean squared error, in the input's units and scaled.
A density gives its mean log-density, and an energy its mean energy and the
squared error of its denoising. A classifier gives its errors, and for each class
its rows, its errors and how often it was predicted. A detector gives the rows that
it flags and, with labels, its AUROC, false-alarm rate, recall and precision.
The labels come from the column that held them in training, from a folder's
subfolders, or from -label or -labels.

  pangolin eval knn.model test.csv`

func defineEval(flags *flag.FlagSet) action {
	var (
		f    queryFlags
		rate rateFlag
		e    pangolin.Evaluation
	)
	f.define(flags)
	rate.define(flags)
	defineNormal(flags, &e.NormalLabel)
	return func(ctx context.Context, c *console, args []string) error {
		m, err := f.openModel(ctx, c, args)
		if err != nil {
			return err
		}
		if m, err = rate.apply(c, m); err != nil {
			return err
		}
		if e.NormalLabel != "" && !isDetector(m) {
			return errKind(args[0], m, "a detector for -normal")
		}
		if err := f.evaluate(ctx, c, m, &e, args[1]); err != nil {
			return err
		}
		switch {
		case e.Classification != nil:
			noteUnknownLabels(c, m, e.Classification)
		case m.Classes() != nil:
			c.notef("no labels were found, so no errors are counted; if they are elsewhere, give -label or -labels")
		case e.NormalLabel != "" && e.Recall != nil && e.FalseAlarmRate == nil:
			c.notef("no row has the label %q that -normal gives, so all count as anomalies", e.NormalLabel)
		case e.Detection != nil && e.AUROC == nil:
			c.notef("the AUROC needs both normal rows and anomalies, labelled by -label or -labels")
		case e == pangolin.Evaluation{Rows: e.Rows}:
			c.notef("%s was trained without labels, so there is nothing to measure", args[0])
		}
		text, err := json.Marshal(e)
		if err != nil {
			return err
		}
		if c.stdoutIsTerminal {
			text = []byte(printable(string(text)))
		}
		_, err = fmt.Fprintf(c.stdout, "%s\n", text)
		return err
	}
}

// evaluate adds a data file's rows to e. Unless a flag gives the labels, they come
// from the column that held them in training.
func (f dataFlags) evaluate(ctx context.Context, c *console, m *pangolin.Model, e *pangolin.Evaluation, path string) error {
	measure := func() error {
		return withNormalHint(f.stream(ctx, c, m, path, batchRows(2*m.Width()), c.newMeter(), func(batch *dataset.Data) error {
			return m.Evaluate(ctx, e, batch)
		}))
	}
	usesLabels := m.Classes() != nil || isDetector(m) && m.LabelColumn() != ""
	if !usesLabels || f.options.Label != "" || f.labels != "" {
		return measure()
	}
	f.options.Label = m.LabelColumn()
	switch err := measure(); {
	case (isDensity(m) || isDetector(m)) && lacksLabels(err) && e.Rows == 0 && canReadTwice(path):
		f.options.Label = "" // these have something to measure without them
		return measure()
	case errors.Is(err, dataset.ErrColumn):
		return fmt.Errorf("%w; if the labels are elsewhere, give -label or -labels", err)
	default:
		return err
	}
}

func defineNormal(flags *flag.FlagSet, label *string) {
	flags.StringVar(label, "normal", "", "the `label` of normal rows, for a detector (default: 0, and 1 for an anomaly)")
}

func withNormalHint(err error) error {
	if errors.Is(err, pangolin.ErrLabel) {
		return fmt.Errorf("%w; give the normal rows' label with -normal", err)
	}
	return err
}
