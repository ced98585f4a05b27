package main

import (
	"fmt"
	"strings"
	"time"
)

// progress is how far a job has come.
type progress struct {
	stage       string
	rows, total int64 // total is 0 if unknown
	mayEndEarly bool
	loss        string
}

// A meter shows progress on standard error: as a bar on a terminal, and
// otherwise as a line now and then. A job that ends quickly shows none.
// A nil meter shows nothing.
type meter struct {
	console    *console
	start, due time.Time
}

const (
	barInterval   = 100 * time.Millisecond
	firstLineWait = 2 * time.Second
	lineInterval  = 10 * time.Second
)

func (c *console) newMeter() *meter {
	m := &meter{console: c, start: c.now()}
	m.due = m.start.Add(firstLineWait)
	if c.stderrIsTerminal {
		m.due = m.start.Add(barInterval)
	}
	return m
}

// meterBeside returns a meter for a job whose results go to o, or nil if they
// would be mixed up on the screen.
func (c *console) meterBeside(o output) *meter {
	if o.isStdout() && c.stdoutIsTerminal {
		return nil
	}
	return c.newMeter()
}

// stageProgress returns a callback for work in stages, each of which counts its rows from 0.
func (c *console) stageProgress() func(done, total int) {
	bar, last := c.newMeter(), 0
	return func(done, total int) {
		if done < last {
			bar = c.newMeter()
		}
		last = done
		bar.update(progress{rows: int64(done), total: int64(total)})
	}
}

// isDue reports whether update would show anything.
func (m *meter) isDue() bool { return m != nil && !m.console.now().Before(m.due) }

func (m *meter) update(p progress) {
	if !m.isDue() {
		return
	}
	now := m.console.now()
	elapsed := now.Sub(m.start)
	if m.console.stderrIsTerminal {
		const width = 79 // a line that wraps cannot be redrawn
		line := p.format(elapsed, true)
		m.console.showBar(line[:min(len(line), width)])
		m.due = now.Add(barInterval)
	} else {
		fmt.Fprintln(m.console.stderr, p.format(elapsed, false))
		m.due = now.Add(max(lineInterval, elapsed/10)) // an hour's job logs some fifty lines
	}
}

func (m *meter) clear() {
	if m != nil {
		m.console.showBar("")
	}
}

func (p progress) format(elapsed time.Duration, withBar bool) string {
	if p.rows == 0 && p.stage != "" { // a stage that is not counted in rows
		return fmt.Sprint(p.stage, "  ", elapsed.Round(time.Second))
	}
	done, left := fmt.Sprint(p.rows, " rows"), ""
	if p.total > 0 && p.rows > 0 {
		share := min(float64(p.rows)/float64(p.total), 1)
		done = fmt.Sprintf("%3d%%", int(100*share))
		if withBar {
			const cells = 10
			done = fmt.Sprintf("[%-*s]%s", cells, strings.Repeat("#", int(cells*share)), done)
		}
		left = fmt.Sprint(time.Duration(elapsed.Seconds()*(1-share)/share+0.5)*time.Second, " left")
		if p.mayEndEarly {
			left = "<" + left
		}
	}
	var parts []string
	for _, part := range []string{done, p.stage, p.loss, formatRate(p.rows, elapsed), left} {
		if part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, "  ")
}

func formatRate(rows int64, elapsed time.Duration) string {
	switch rate := float64(rows) / max(elapsed.Seconds(), 1e-6); {
	case rate >= 1e6:
		return fmt.Sprintf("%.1fM rows/s", rate/1e6)
	case rate >= 1e3:
		return fmt.Sprintf("%.1fk rows/s", rate/1e3)
	default:
		return fmt.Sprintf("%.0f rows/s", rate)
	}
}
