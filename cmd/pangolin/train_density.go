package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/parzen"
)

// densityFamily gives each estimator a family of its own, since each takes other flags.
func densityFamily(e parzen.Estimator) family {
	return family{[]string{e.String()}, aboutDensities, func() settings { return &densitySettings{Config: parzen.Config{Estimator: e}} }}
}

type densitySettings struct {
	parzen.Config
	weights weightFlags
	priors  priors
}

func (s *densitySettings) define(flags *flag.FlagSet) {
	sigma := "the Gaussians' `deviation`"
	switch s.Estimator {
	case parzen.Manifold:
		sigma = "the Gaussians' `deviation` across their directions"
	case parzen.NonLocal:
		sigma = "the Gaussians' least `deviation`"
		flags.Var((*count)(&s.KMean), "k-mean", "the `number` of neighbours that train a Gaussian's mean")
		flags.Var((*count)(&s.Hidden), "hidden", "the `number` of the network's hidden units")
		flags.Var((*count)(&s.Batch), "batch", "the `rows` in a batch")
		flags.Var((*positive)(&s.Rate), "rate", "the peak learning `rate`")
		flags.Var((*count)(&s.Epochs), "epochs", "exactly this many `passes`")
	case parzen.Mixture:
		sigma = "the `deviation` whose square is added to every variance"
		flags.Var((*count)(&s.Components), "components", "the `number` of Gaussians, for each class")
		flags.Func("k", "the same `number` as -components", (*count)(&s.Components).Set)
		flags.Var(rank(&s.Dim), "dim", "the `number` of each Gaussian's directions, or full")
		flags.Var((*count)(&s.Epochs), "epochs", "exactly this many `passes` (unset: until it settles)")
	}
	if s.Estimator == parzen.Manifold || s.Estimator == parzen.NonLocal {
		flags.Var((*count)(&s.K), "k", "the `number` of neighbours that shape a Gaussian")
		flags.Var((*count)(&s.Dim), "dim", "the `number` of each Gaussian's directions")
	}
	flags.Var((*positive)(&s.Sigma), "sigma", sigma+", in scaled units")
	flags.Var(&s.priors, "priors", "the classes' `weights`, as cat=1,dog=3, or equal (default: their shares of the rows)")
	s.weights.define(flags)
}

func rank(dim *int) flag.Value { return countOrWord{dim, "full", parzen.Full} }

// priors is a flag that weighs each class, or all alike.
type priors struct {
	equal   bool
	byLabel map[string]float64
}

func (*priors) String() string { return "" }

func (p *priors) Set(text string) error {
	if *p = (priors{equal: strings.EqualFold(text, "equal"), byLabel: map[string]float64{}}); p.equal {
		return nil
	}
	for part := range strings.SplitSeq(text, ",") {
		var weight amount
		at := strings.LastIndex(part, "=") // a label such as <=50K has one too
		if at < 0 || weight.Set(strings.TrimSpace(part[at+1:])) != nil {
			return errors.New("want equal, or LABEL=WEIGHT for each class, with commas between them")
		}
		label := strings.TrimSpace(part[:at])
		if _, repeated := p.byLabel[label]; repeated {
			return fmt.Errorf("%q comes twice", label)
		}
		p.byLabel[label] = max(float64(weight), 0)
	}
	return nil
}

// of returns the priors for rows that have the given labels.
func (p priors) of(labels []string) map[string]float64 {
	if p.equal {
		for _, label := range labels {
			p.byLabel[label] = 1
		}
	}
	return p.byLabel
}

func (s *densitySettings) prepare(_ context.Context, _ string, run runFlags, _ *dataset.Options) error {
	if s.Seed, s.Workers = run.seed, run.workers; s.Estimator == parzen.NonLocal {
		s.Precision = run.precision
	}
	return s.weights.check()
}

func (s *densitySettings) train(ctx context.Context, c *console, data *dataset.Data, config pangolin.Config) (m *pangolin.Model, err error) {
	if s.Weights, err = s.weights.take(ctx, c, data, &config); err != nil {
		return nil, err
	}
	start, bar, choosing := c.now(), c.newMeter(), false
	s.Progress = func(p parzen.Progress) {
		if choosing && !p.Choosing {
			bar = c.newMeter()
		}
		if choosing = p.Choosing; choosing {
			bar.update(progress{stage: fmt.Sprint("choosing settings, trial ", p.Done)})
		} else {
			bar.update(progress{rows: int64(p.Done), total: int64(p.Total)})
		}
	}
	config.Method = pangolin.Density{Config: s.Config, Priors: s.priors.of(data.Labels)}
	m, err = pangolin.Train(ctx, data, config)
	bar.clear()
	if err != nil {
		return nil, err
	}
	fmt.Fprintf(c.stderr, "trained %s in %v%s\n", m.Kind(), c.now().Sub(start).Round(time.Millisecond), s.changes(m))
	return m, nil
}

// changes tells which of the main settings training chose, and which it had to change.
func (s *densitySettings) changes(m *pangolin.Model) (text string) {
	used, _ := m.Density()
	var chosen, changed []string
	for _, setting := range []struct {
		name        string
		asked, used flag.Value
	}{
		{"sigma", (*positive)(&s.Sigma), (*positive)(&used.Sigma)},
		{"k", (*count)(&s.K), (*count)(&used.K)},
		{"components", (*count)(&s.Components), (*count)(&used.Components)},
		{"dim", rank(&s.Dim), rank(&used.Dim)},
	} {
		switch asked, used := setting.asked.String(), setting.used.String(); {
		case asked == used:
		case isSet(asked):
			changed = append(changed, "-"+setting.name+" "+used)
		default:
			chosen = append(chosen, "-"+setting.name+" "+used)
		}
	}
	if chosen != nil {
		text = "  chose " + strings.Join(chosen, " ")
	}
	if changed != nil {
		text += "  took " + strings.Join(changed, " ") + " to suit the data's size"
	}
	return text
}

func (s *densitySettings) recall(m *pangolin.Model) (facts []fact) {
	d, _ := m.Density()
	s.Config = d.Config
	if shares := m.Classes(); shares != nil {
		for i, class := range shares {
			shares[i] = class + "=" + strconv.FormatFloat(d.Priors[class], 'g', 4, 64)
		}
		facts = append(facts, fact{"priors", abridge(shares)})
	}
	return append(facts, fact{"seed", fmt.Sprint(s.Seed)})
}
