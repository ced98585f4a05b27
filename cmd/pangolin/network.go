package main

// This file holds what auto-encoders, energies and mtc share: training by epochs.

import (
	"context"
	"fmt"
	"time"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
)

// trainNetwork is [settings.train] for the method that reporting returns.
func trainNetwork(ctx context.Context, c *console, data *dataset.Data, config pangolin.Config, mayEndEarly bool, reporting func(func(ae.Progress)) pangolin.Method) (*pangolin.Model, error) {
	var (
		start   = c.now()
		bar     *meter
		last    ae.Progress
		earlier int64 // rows in the stages before the last
		resumed int64 // rows of this stage that an earlier run took, and that say nothing of the speed
	)
	config.Method = reporting(func(p ae.Progress) {
		if bar == nil || p.Stage != last.Stage {
			bar, earlier, resumed = c.newMeter(), earlier+last.Rows, 0
			if p.Epoch > 1 {
				resumed = p.TotalRows / int64(p.Epochs) * int64(p.Epoch-1)
			}
		}
		p.Rows, p.TotalRows = p.Rows-resumed, p.TotalRows-resumed
		last = p
		if bar.isDue() {
			bar.update(trainingProgress(p, mayEndEarly))
		}
	})
	m, err := pangolin.Train(ctx, data, config)
	c.showBar("")
	if err != nil {
		return nil, err
	}
	elapsed := c.now().Sub(start)
	history, _ := historyOf(m)
	fmt.Fprintf(c.stderr, "trained %s in %v  %s  loss %.4g  %s\n", m.Kind(), elapsed.Round(10*time.Millisecond),
		plural(len(history), "epoch"), last.Loss, formatRate(earlier+last.Rows, elapsed))
	return m, nil
}

func trainingProgress(p ae.Progress, mayEndEarly bool) progress {
	if p.Epochs == 0 {
		return progress{stage: fmt.Sprintf("%d/%d tangents", p.Stage, p.Stages), rows: p.Rows, total: p.TotalRows}
	}
	stage := fmt.Sprintf("epoch %d/%d", p.Epoch, p.Epochs)
	if p.Stages > 1 {
		stage = fmt.Sprintf("%d/%d %s", p.Stage, p.Stages, stage)
	}
	return progress{stage: stage, rows: p.Rows, total: p.TotalRows, mayEndEarly: mayEndEarly, loss: fmt.Sprintf("loss %.4g", p.Loss)}
}

func historyOf(m *pangolin.Model) (history []ae.Epoch, heldRowsOut bool) {
	if e := m.EnergyModel(); e != nil {
		return e.History(), e.Config().Epochs == 0
	}
	if t := m.MTC(); t != nil {
		return t.History(), false
	}
	return m.AutoEncoder().History(), m.AutoEncoder().Config().Epochs == 0
}

func filtersOf(m *pangolin.Model) mat.Matrix {
	if isMTC(m) {
		return m.MTC().Filters()
	}
	return m.AutoEncoder().Filters()
}

func precisionOf(m *pangolin.Model) ae.Precision {
	switch {
	case m.Base() != nil:
		return precisionOf(m.Base())
	case isEncoder(m):
		return m.AutoEncoder().Config().Precision
	case isEnergy(m):
		return m.EnergyModel().Config().Precision
	case isMTC(m):
		return m.MTC().Config().Precision
	}
	d, _ := m.Density()
	return d.Precision
}

func networkFacts(m *pangolin.Model, seed uint64) []fact {
	facts := []fact{{"seed", fmt.Sprint(seed)}}
	if history, _ := historyOf(m); len(history) > 0 {
		facts = append(facts, fact{"final loss", fmt.Sprintf("%.6g after %s", history[len(history)-1].Loss, plural(len(history), "epoch"))})
	}
	return facts
}
