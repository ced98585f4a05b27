package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

var score = column{"Score", "%.1f"}

func newProject(t *testing.T, rows ...row) project {
	dir := t.TempDir()
	return project{
		tables:  []table{{name: "t", title: "T", columns: []column{score}, rows: rows}},
		records: filepath.Join(dir, "records.json"), page: filepath.Join(dir, "page.md"), work: workshop(filepath.Join(dir, "work")),
	}
}

// counting scores each run by its seed.
func counting(calls *atomic.Int32) measure {
	return func(_ context.Context, r *run) (outcome, error) {
		calls.Add(1)
		return outcome{figures: figures{score: float64(r.seed)}}, nil
	}
}

func mustRun(t *testing.T, p project, names ...string) {
	t.Helper()
	if err := p.runNamed(t.Context(), names); err != nil {
		t.Error(err)
	}
}

func wantInPage(t *testing.T, p project, wants ...string) {
	t.Helper()
	text, err := os.ReadFile(p.page)
	for _, want := range wants {
		if !strings.Contains(string(text), want) {
			t.Errorf("the page lacks %q (%v):\n%s", want, err, text)
		}
	}
}

func TestFinishedRunsAreSkippedUntilForgotten(t *testing.T) {
	var calls atomic.Int32
	p := newProject(t, row{"a", "A", "9", 3, counting(&calls)}, row{"b", "B", "8", 2, counting(&calls)})
	mustRun(t, p, "t/a/2", "t/a/0")
	wantInPage(t, p, "| A | 1.0 | 9 | 0.0 to 2.0 | 2 of 3 |", "| B | not run | 8 |")
	mustRun(t, p, "t")
	if err := p.forgetNamed([]string{"t/b"}); err != nil {
		t.Fatal(err)
	}
	wantInPage(t, p, "| 0.0 to 2.0 | 3 |", "| B | not run |")
	if mustRun(t, p, "*"); calls.Load() != 7 {
		t.Errorf("%d runs, want 5 and 2 repeats", calls.Load())
	}
	if p.runNamed(t.Context(), []string{"t/c"}) == nil {
		t.Error("an unknown row was accepted")
	}
}

func TestAFreshMachineRunsWhatIsRecorded(t *testing.T) {
	var calls atomic.Int32
	p := newProject(t, row{"a", "A", "9", 1, counting(&calls)}, row{"b", "B", "8", 1, counting(&calls)})
	mustRun(t, p, "t")
	p.work = workshop(t.TempDir())
	if mustRun(t, p, "t/a"); calls.Load() != 3 {
		t.Errorf("%d runs, want 3", calls.Load())
	}
	wantInPage(t, p, "| B | 0.0 |")
}

func TestWorkersShareOutRuns(t *testing.T) {
	var calls, builds atomic.Int32
	p := newProject(t, row{"a", "A", "", 12, func(ctx context.Context, r *run) (outcome, error) {
		if _, err := r.shared(ctx, "model", func(string) ([]byte, error) { builds.Add(1); return nil, nil }); err != nil {
			return outcome{}, err
		}
		return counting(&calls)(ctx, r)
	}})
	var group sync.WaitGroup
	for range 3 {
		group.Add(1)
		go func() {
			defer group.Done()
			mustRun(t, p, "t")
		}()
	}
	group.Wait()
	if all, _ := readRecords(p.records); len(all) != 12 || calls.Load() != 12 || builds.Load() != 1 {
		t.Errorf("%d records from %d runs and %d builds, want 12, 12 and 1", len(all), calls.Load(), builds.Load())
	}
}

func TestAStoppedRunKeepsItsCheckpointAndTime(t *testing.T) {
	var calls atomic.Int32
	stopped := errors.New("stopped")
	p := newProject(t, row{"long", "Long", "", 1, func(_ context.Context, r *run) (outcome, error) {
		state, err := os.ReadFile(r.checkpoint)
		if err != nil {
			r.clock.Lock()
			defer r.clock.Unlock()
			r.clock.own += time.Hour
			return outcome{}, errors.Join(stopped, os.WriteFile(r.checkpoint, []byte("resumed"), 0o600))
		}
		return outcome{figures{score: 1}, string(state)}, nil
	}}, row{"next", "Next", "", 1, counting(&calls)})
	if err := p.runNamed(t.Context(), []string{"t"}); !errors.Is(err, stopped) || calls.Load() != 1 {
		t.Fatalf("got %v and %d later runs, want the failure and 1", err, calls.Load())
	}
	mustRun(t, p, "t")
	wantInPage(t, p, "| 60.0 min | resumed |")
}

func TestThePageMatchesTheRecords(t *testing.T) {
	all, err := readRecords("records.json")
	if err != nil {
		t.Fatal(err)
	}
	if text, _ := os.ReadFile("../../docs/reproduced.md"); string(text) != page(tables(), all) {
		t.Error("docs/reproduced.md is out of date: run make reproduce RUN=-write")
	}
	jobs, _ := selectJobs(tables(), []string{"*"})
	seen := map[string]bool{}
	for _, j := range jobs {
		if delete(all, j.key); seen[j.key] {
			t.Errorf("two runs are named %s", j.key)
		}
		seen[j.key] = true
	}
	for key := range all {
		t.Errorf("the record %s belongs to no row", key)
	}
}
