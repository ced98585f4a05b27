package main

import (
	"fmt"
	"strconv"
	"strings"
)

// A row is what a line measured, as the table shows it.
type row struct {
	ours, peer, ratio, target string
	notes                     []string
	libraries                 []string // the peers', with their versions
}

// A result is a row as it passes between processes.
type result struct {
	Ours, Peer, Ratio, Target, Notes string
	Libraries                        []string
	Failed                           bool
	Seconds                          float64
}

func (r row) result() result {
	return result{Ours: r.ours, Peer: r.peer, Ratio: r.ratio, Target: r.target, Notes: strings.Join(r.notes, "; "), Libraries: r.libraries}
}

func failure(err error) result { return result{Failed: true, Notes: "**failed:** " + err.Error()} }

var headings = []string{"Line", "Ours", "Peer's best", "Ratio (range)", "Target", "Peer's setting, and notes"}

func (r result) cells(line string) []string {
	return []string{"`" + line + "`", r.Ours, r.Peer, r.Ratio, r.Target, r.Notes}
}

const missedMark = " **missed**"

func verdict(target string, met bool) string {
	if met {
		return target + " met"
	}
	return target + missedMark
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

func milliseconds(rate float64) string { return figure(1e3/rate) + " ms" }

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
