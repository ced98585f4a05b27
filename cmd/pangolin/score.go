package main

import (
	"context"
	"flag"
	"strconv"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/anomaly"
	"github.com/pangolin-ml/pangolin/io/dataset"
)

const scoreDetails = `
MODEL is a detector. The columns are:
  score        higher is stranger
  anomaly      1 if the score is above the threshold, and otherwise 0
  percentile   the share of normal rows that score lower, from 0 to 100
and then those of -carry, and for each blamed column, the worst first:
  blame1       its name, or else its number from 0 among those that the model kept
  value1       what it holds
  expected1    what normal rows hold there, when they are like this one elsewhere
  share1       how much of the row's strangeness goes with it, from 0 to 1
  lag1         with a -window, how many rows ago it was most wrong

Rows before the first full window score NaN. With - as DATA, each line is answered
as it arrives.

  pangolin score detector.model new.csv -carry id,time
  tail -n +1 -f sensors.csv | pangolin score detector.model - -false-alarms 0.1%`

func defineScore(flags *flag.FlagSet) action {
	var (
		f     queryFlags
		rate  rateFlag
		table = scoreTable{blamed: 2}
	)
	f.define(flags)
	rate.define(flags)
	flags.Var((*names)(&f.options.Carry), "carry", "copy these `columns` of DATA to the output, as id,time")
	flags.Var((*countOrNone)(&table.blamed), "blame", "the `number` of columns to blame; 0 is several times as fast")
	showFiles := defineFiles(flags)
	path := defineRecordOutput(flags)

	return func(ctx context.Context, c *console, args []string) error {
		m, err := f.openModel(ctx, c, args, *path)
		if err != nil {
			return err
		}
		if err := needsDetector.check(args[0], m); err != nil {
			return err
		}
		if m, err = rate.apply(c, m); err != nil {
			return err
		}
		series, err := m.NewStream()
		if err != nil {
			return err
		}
		table.blamed, table.lags = min(table.blamed, m.Width()), m.Detector().Config().Window > 1
		table.files, table.numbersOnly = *showFiles, extension(*path) == ".npy"
		out := output{path: *path, columns: table.columns(f.options.Carry)}
		return out.writeRecords(c, func(w recordWriter) error {
			return f.stream(ctx, c, m, args[1], batchRows(m.Width()+len(out.columns)), c.meterBeside(out), func(batch *dataset.Data) error {
				results := table.newResults(batch.X.Rows)
				if err := series.ScoreBatch(ctx, results, batch); err != nil {
					return err
				}
				return table.write(w, results, batch, rowFiles(batch, args[1]))
			})
		})
	}
}

// A scoreTable is the layout of what score writes.
type scoreTable struct {
	blamed      int
	lags, files bool
	numbersOnly bool // a blamed column is given by number
}

func (t scoreTable) columns(carried []string) []string {
	columns := append([]string{"score", "anomaly", "percentile"}, carried...)
	for i := 1; i <= t.blamed; i++ {
		n := strconv.Itoa(i)
		if columns = append(columns, "blame"+n, "value"+n, "expected"+n, "share"+n); t.lags {
			columns = append(columns, "lag"+n)
		}
	}
	if t.files {
		columns = append(columns, "file")
	}
	return columns
}

func (t scoreTable) newResults(n int) []anomaly.Result {
	results, blames := make([]anomaly.Result, n), make([]anomaly.Blame, n*t.blamed)
	for i := range results {
		results[i].Blamed = blames[i*t.blamed:][:t.blamed]
	}
	return results
}

func (t scoreTable) write(w recordWriter, results []anomaly.Result, batch *dataset.Data, files []string) error {
	for i, r := range results {
		flag := 0
		if r.Anomaly {
			flag = 1
		}
		w.Float64(r.Score)
		w.Int(flag)
		w.Float32(float32(r.Percentile))
		if batch.Carried != nil {
			w.Text(batch.Carried[i]...)
		}
		for _, b := range r.Blamed {
			t.writeBlame(w, b, batch.Origin)
		}
		if t.files {
			w.Text(files[i])
		}
		if err := w.EndRow(); err != nil {
			return err
		}
	}
	return w.Flush() // whoever reads a live stream is waiting for these rows
}

func (t scoreTable) writeBlame(w recordWriter, b anomaly.Blame, origin []float64) {
	switch {
	case t.numbersOnly || b.Name == "" && b.Column >= 0:
		w.Int(b.Column)
	default:
		w.Text(b.Name)
	}
	if b.Column >= 0 && origin != nil && origin[b.Column] != 0 {
		w.Float64(b.Value, b.Expected)
	} else {
		w.Float32(float32(b.Value), float32(b.Expected))
	}
	if w.Float32(float32(b.Share)); t.lags {
		w.Int(b.Lag)
	}
}

// A rateFlag moves a detector's threshold for one command.
type rateFlag struct{ rate }

func (f *rateFlag) define(flags *flag.FlagSet) {
	flags.Var(&f.rate, "false-alarms", "the `share` of normal rows that a detector flags, as 0.01 or 1% (default: as trained)")
}

func (f rateFlag) apply(c *console, m *pangolin.Model) (*pangolin.Model, error) {
	if f.rate == 0 {
		return m, nil
	}
	if !isDetector(m) {
		return nil, usagef("-false-alarms needs a detector, and the model is of the kind %s", m.Kind())
	}
	m, err := m.WithFalseAlarmRate(float64(f.rate))
	if err == nil {
		noteCoarseRate(c, m)
	}
	return m, err
}
