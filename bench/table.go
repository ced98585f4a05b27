package main

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"strings"

	"github.com/pangolin-ml/pangolin/asm"
)

// A row is one line's result, as the table shows it.
type row struct {
	line, ours, peer, ratio, target string
	notes                           []string
}

func (r row) String() string {
	return fmt.Sprintf("| %-36s | %17s | %17s | %-20s | %-14s | %s |",
		r.line, r.ours, r.peer, r.ratio, r.target, strings.Join(r.notes, "; "))
}

func tableHead() string {
	return fmt.Sprintf("%v\n%v",
		row{"Line", "Ours", "Peer's best", "Ratio (range)", "Target", []string{"Peer's setting, and notes"}},
		row{"---", "---:", "---:", "---", "---", []string{"---"}})
}

func (r run) caption() string {
	plan := r.schedule()
	caption := fmt.Sprintf("%s, %d cores, %s kernels, %s. Medians of %d alternating rounds of %v; the range is that of the rounds' own ratios.",
		processor(), runtime.NumCPU(), asm.Active(), runtime.Version(), plan.rounds, plan.turn)
	if r.quick {
		caption += "\nThis quick run cuts corners, torch.compile among them, so its ratios can flatter us."
	}
	return caption
}

func processor() string {
	info, _ := os.ReadFile("/proc/cpuinfo") // only Linux has it
	if match := regexp.MustCompile(`model name\s*: (.+)`).FindSubmatch(info); match != nil {
		return string(match[1])
	}
	return runtime.GOARCH
}

func verdict(target string, met bool) string {
	if met {
		return target + " met"
	}
	return target + " MISSED"
}

// A unit states a speed, given in calls a second, in a line's own terms.
type unit func(rate float64) string

func rowsPerSecond(rows int) unit {
	return func(rate float64) string { return figure(rate*float64(rows)) + " rows/s" }
}

func gigaflops(flops float64) unit {
	return func(rate float64) string { return figure(rate*flops/1e9) + " GFLOP/s" }
}

func microsecondsEach(rows int) unit {
	return func(rate float64) string { return figure(1e6/rate/float64(rows)) + " µs/row" }
}

// figure rounds x to three significant digits and groups its thousands.
func figure(x float64) string {
	rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.3g", x), 64)
	if rounded < 100 {
		return fmt.Sprintf("%#.3g", rounded)
	}
	digits := fmt.Sprintf("%.0f", rounded)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}
