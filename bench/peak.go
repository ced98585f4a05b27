package main

import (
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/pangolin-ml/pangolin/asm"
)

// A peakMeter runs bare float32 multiply-adds on every core.
type peakMeter struct {
	*runner
	flops float64 // in one call
}

func newPeakMeter() *peakMeter {
	const rounds, repeats = 10_000, 200 // milliseconds in all, which hides the goroutines' start
	cores := runtime.GOMAXPROCS(0)
	return &peakMeter{flops: asm.PeakFMA(rounds) * repeats * float64(cores), runner: repeating(func() error {
		var group sync.WaitGroup
		for range cores {
			group.Add(1)
			go func() {
				defer group.Done()
				for range repeats {
					asm.PeakFMA(rounds)
				}
			}()
		}
		group.Wait()
		return nil
	})}
}

// note sets some flops a second against the meter's best round.
func (m *peakMeter) note(flops float64) string {
	best := slices.Max(m.rates)
	return fmt.Sprintf("%.0f%% of the peak of %s", 100*flops/(best*m.flops), gigaflops(m.flops)(best))
}
