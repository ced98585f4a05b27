package main

import (
	"context"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/pangolin-ml/pangolin/asm"
)

func TestBenchDividesWorkByTime(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds an index of the digits")
	}
	// On this clock every call takes a millisecond.
	var clock time.Time
	var out strings.Builder
	c := &console{stdout: &out, stderr: io.Discard, now: func() time.Time {
		clock = clock.Add(time.Millisecond)
		return clock
	}}
	if status := run(t.Context(), c, strings.Fields("bench -workers 3 -time 2ms")); status != exitOK {
		t.Fatalf("status %d", status)
	}
	got := strings.Join(strings.Fields(out.String()), " ")
	for _, want := range []string{
		"kernels " + asm.Active().String(), "workers 3",
		"product 200.70 GFLOP/s 128×784×1000, 1 worker", "shared product 200.70 GFLOP/s 128×784×1000, 3 workers",
		"training 64000 rows/s", "encode one row 1000.0 µs", "search one row 1000.0 µs", "search 64000 rows/s",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("the report lacks %q:\n%s", want, &out)
		}
	}
}

func TestBenchRefusesAndStops(t *testing.T) {
	if r := execute(t.Context(), nil, "bench -time 0s"); r.status != exitUsage {
		t.Errorf("-time 0s gives %+v", r)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if r := execute(ctx, nil, "bench -time 1h"); r.status != exitFailure || !strings.Contains(r.stderr, "interrupted") {
		t.Errorf("cancelling gives %+v", r)
	}
}
