package main

import (
	"strings"
	"testing"
	"time"

	"github.com/pangolin-ml/pangolin/ae"
)

// watch returns what a meter shows of a job of 1,000 steps that takes 100 s.
func watch(terminal bool) string {
	var stderr strings.Builder
	var clock time.Time
	c := &console{stderr: &stderr, stderrIsTerminal: terminal, now: func() time.Time { return clock }}
	m := c.newMeter()
	for step := 1; step <= 1000; step++ {
		clock = clock.Add(100 * time.Millisecond)
		m.update(trainingProgress(ae.Progress{Epoch: 1 + step/400, Epochs: 3, Rows: int64(step) * 500, TotalRows: 500_000, Loss: 1 / float64(step)}, false))
	}
	c.notef("done")
	return stderr.String()
}

func TestLinesAreSparseOffATerminal(t *testing.T) {
	text := watch(false)
	if want := " 22%  epoch 1/3  loss 0.004545  5.0k rows/s  1m18s left\n"; !strings.Contains(text, want) || strings.Count(text, "\n") != 11 || strings.Contains(text, "\r") {
		t.Errorf("got:\n%swant 11 lines, with %q", text, want)
	}
}

func TestBarIsRedrawnAndErased(t *testing.T) {
	screen, seen := "", false
	for text := range strings.SplitSeq(watch(true), "\r") {
		screen = text + screen[min(len(text), len(screen)):]
		seen = seen || strings.TrimSpace(screen) == "[#####     ] 50%  epoch 2/3  loss 0.002  5.0k rows/s  50s left"
	}
	if !seen || strings.TrimSpace(screen) != "pangolin: done" {
		t.Errorf("halfway seen: %v; the screen ends as %q", seen, screen)
	}
}

func TestProgressWithoutAKnownEnd(t *testing.T) {
	for want, p := range map[string]progress{
		"30 rows  3 rows/s":            {rows: 30},
		" 25%  1.0M rows/s  <30s left": {rows: 1e7, total: 4e7, mayEndEarly: true},
	} {
		if got := p.format(10*time.Second, false); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
