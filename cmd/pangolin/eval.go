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
		m, err := f.openModel(ctx, args)
		if err != nil {
			return err
		}
		if m, err = rate.apply(c, m); err != nil {
			return err
		}
		if e.NormalLabel != "" && !isDetector(m) {
			return errKind(args[0], m, "a detector for -normal")
		}
		classifies := m.Classes() != nil
		recalled := (classifies || isDetector(m) && m.LabelColumn() != "") && f.options.Label == "" && f.labels == ""
		if recalled {
			f.options.Label = m.LabelColumn()
		}
		measure := func() error {
			return f.stream(ctx, c, m, args[1], batchRows(2*m.Width()), c.newMeter(), func(batch *dataset.Data) error {
				return m.Evaluate(ctx, &e, batch)
			})
		}
		err = measure()
		if recalled && (isDensity(m) || isDetector(m)) && lacksLabels(err) && e.Rows == 0 && canReadTwice(args[1]) {
			f.options.Label, recalled = "", false // these have something to measure without them
			err = measure()
		}
		if recalled && errors.Is(err, dataset.ErrColumn) {
			return fmt.Errorf("%w; if the labels are elsewhere, give -label or -labels", err)
		} else if err != nil {
			return withNormalHint(err)
		}
		if e.Classification != nil {
			noteUnknownLabels(c, m, e.Classification)
		} else if classifies {
			c.notef("no labels were found, so no errors are counted; if they are elsewhere, give -label or -labels")
		} else if e.Detection != nil && e.AUROC == nil {
			c.notef("the AUROC needs both normal rows and anomalies, labelled by -label or -labels")
		} else if e == (pangolin.Evaluation{Rows: e.Rows}) {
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

func defineNormal(flags *flag.FlagSet, label *string) {
	flags.StringVar(label, "normal", "", "the `label` of normal rows, for a detector (default: 0, and 1 for an anomaly)")
}

func withNormalHint(err error) error {
	if errors.Is(err, pangolin.ErrLabel) {
		return fmt.Errorf("%w; give the normal rows' label with -normal", err)
	}
	return err
}
