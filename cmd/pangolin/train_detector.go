package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/anomaly"
	"github.com/pangolin-ml/pangolin/io/dataset"
)

// The values of -on that the detector's own neighbours answer to.
const (
	onPatch = "patch"
	onKNN   = "knn"
)

// baseKinds are those that a detector can train to rest on.
var baseKinds = []string{"ae", "dae", "cae", "caeh", "mae", "parzen", "mparzen", "nlparzen", "gmm", "energy"}

type detectorSettings struct {
	pangolin.Detector
	on   string
	base settings // those of the kind that -on names, or nil
}

func (s *detectorSettings) define(flags *flag.FlagSet) {
	s.FalseAlarmRate, s.MaxRows, s.K, s.on = anomaly.DefaultFalseAlarmRate, anomaly.DefaultMaxRows, anomaly.DefaultK, onPatch
	flags.Var((*rate)(&s.FalseAlarmRate), "false-alarms", "the `share` of normal rows to flag, as 0.01 or 1%")
	flags.Var((*count)(&s.Window), "window", "the rows are a series; judge `n` at a time (default: a table)")
	flags.StringVar(&s.on, "on", s.on, "`what` gives the score: patch, knn, a KIND of auto-encoder, density or energy with its flags, or the file of one")
	flags.Var((*count)(&s.K), "k", "the `number` of neighbours of patch and knn")
	flags.BoolVar(&s.KeepAll, "keep-all", false, "trust every row, and set no strange ones aside")
	flags.BoolVar(&s.KeepClocks, "keep-clocks", false, "judge times, ids and counters too, which are otherwise ignored")
	flags.Var((*count)(&s.MaxRows), "max-rows", "learn from at most `n` rows")
}

// divert gives the kind that -on names the flags that are its own, and returns the rest.
func (s *detectorSettings) divert(held heldSettings, own *flag.FlagSet) (rest heldSettings, err error) {
	kind := strings.ToLower(held.text("on"))
	if !slices.Contains(baseKinds, kind) {
		return held, nil
	}
	var others heldSettings
	for _, h := range held {
		switch {
		case h.name == "weight" || h.name == "priors" || h.name == "weights" && !strings.HasSuffix(kind, "ae") && kind != "caeh":
			return nil, usagef("-%s does not apply to a detector", h.name)
		case h.name == "k" || own.Lookup(h.name) == nil:
			others = append(others, h)
		default:
			rest = append(rest, h)
		}
	}
	s.base, err = others.resolve(kind)
	return rest, err
}

func (s *detectorSettings) prepare(ctx context.Context, _ string, run runFlags, reading *dataset.Options) (err error) {
	s.Workers = run.workers
	switch on := strings.ToLower(s.on); {
	case s.base != nil:
		return s.base.prepare(ctx, on, run, reading)
	case on == onPatch || on == onKNN:
		s.Plain = on == onKNN
		return nil
	}
	if s.Base, err = loadModel(ctx, s.on, run); errors.Is(err, os.ErrNotExist) {
		return usagef("-on takes patch, knn, %s or a model's file, and %q is none of them", strings.Join(baseKinds, ", "), s.on)
	} else if err != nil {
		return err
	}
	*reading = s.Base.ReadOptions(*reading)
	return nil
}

func (s *detectorSettings) train(ctx context.Context, c *console, data *dataset.Data, config pangolin.Config) (*pangolin.Model, error) {
	start := c.now()
	s.Progress = c.stageProgress()
	if s.base != nil {
		s.Train = func(ctx context.Context, rows *dataset.Data, config pangolin.Config) (*pangolin.Model, error) {
			c.showBar("")
			return s.base.train(ctx, c, rows, config)
		}
	}
	config.Method = s.Detector
	m, err := pangolin.Train(ctx, data, config)
	c.showBar("")
	if err != nil {
		return nil, err
	}
	fmt.Fprintln(c.stderr, "trained detector in", c.now().Sub(start).Round(time.Millisecond))
	if data.X.Rows > s.MaxRows+s.Window {
		c.notef("it learned from %d of %d rows, drawn evenly; -max-rows changes that", s.MaxRows, data.X.Rows)
	}
	if n := len(m.Detector().SetAside()); n > 0 {
		c.notef("it set aside %s far from all others; -keep-all keeps them", plural(n, "row"))
	}
	noteCoarseRate(c, m)
	if anomalous, _ := pangolin.Anomalies(data.Labels, ""); slices.Contains(anomalous, true) {
		c.notef("labels play no part in training, so the rows labelled as anomalies were not left out")
	}
	if !s.KeepClocks && data.Shape.IsZero() {
		noteClimbing(c, m, data)
	}
	return m, nil
}

// noteClimbing says what became of the columns that keep rising or falling.
func noteClimbing(c *console, m *pangolin.Model, data *dataset.Data) {
	clocks := m.Detector().Clocks()
	if clocks != nil {
		c.notef("it ignores %s, since a time, an id or a counter would get every later row flagged; -keep-clocks judges all columns", nameColumns(m, clocks))
	}
	if others := slices.DeleteFunc(anomaly.Climbing(data.X), func(j int) bool { return slices.Contains(clocks, j) }); len(others) > 0 {
		c.notef("the rows are in order of %s, and any beyond that range will be flagged; leave a time or a counter out with -drop", nameColumns(m, others))
	}
}

// nameColumns lists some of m's, by name or else by their numbers among those that it kept.
func nameColumns(m *pangolin.Model, columns []int) string {
	names, texts := m.Columns(), make([]string, len(columns))
	for k, j := range columns {
		if texts[k] = fmt.Sprint("column ", j); names != nil {
			texts[k] = fmt.Sprintf("%.60q", names[j])
		}
	}
	return abridge(texts)
}

// noteCoarseRate points out a false-alarm rate that the training rows were too few to measure.
func noteCoarseRate(c *console, m *pangolin.Model) {
	d := m.Detector()
	if n := len(d.NormalScores()); d.Config().FalseAlarmRate*float64(n+1) < 1 {
		c.notef("the threshold comes from %s, so expect about %.2g%% false alarms, and not %.2g%%", plural(n, "score"), 100/float64(n+1), 100*d.Config().FalseAlarmRate)
	}
}

func (s *detectorSettings) recall(m *pangolin.Model) []fact {
	d := m.Detector()
	used := d.Config()
	s.FalseAlarmRate, s.Window, s.K, s.KeepAll, s.MaxRows = used.FalseAlarmRate, used.Window, used.K, used.KeepAll, used.MaxRows
	facts := []fact{{"threshold", fmt.Sprintf("%v, from %s of unseen rows", d.Threshold(), plural(len(d.NormalScores()), "score"))}}
	if aside := d.SetAside(); len(aside) > 0 {
		facts = append(facts, fact{"set aside", "rows " + abridge(strings.Split((*counts)(&aside).String(), ","))})
	}
	if clocks := d.Clocks(); clocks != nil {
		facts = append(facts, fact{"ignores", nameColumns(m, clocks)})
	}
	if used.Plain {
		s.on = onKNN
	}
	if base := m.Base(); base != nil {
		s.on, s.K = base.Kind(), 0
		facts = append(facts, settingsOf(base)...)
	}
	return facts
}
