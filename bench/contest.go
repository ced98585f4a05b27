package main

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
)

// A contest is one piece of work, set up for us and for our peers.
type contest struct {
	ours func() error
	// Libraries whose idle threads would slow each other go in scripts of their own.
	peer, secondPeer script
	goPeers          []goPeer
	// peerShare, if set, is the share of our call's work that a script's call does.
	// It spares a slow peer a long wait, and must leave it whole blocks to work on.
	peerShare float64

	unit   unit
	target float64 // the least ratio of our speed to the peer's
	flops  float64 // if set, those of our call, for a note of its share of the peak

	// Each side computes check from its own output. Unless they agree within
	// the relative tolerance, the work is not the same and nothing is timed.
	check, tolerance float64

	asides []aside
}

// A goPeer runs in this process.
type goPeer struct {
	library, name string
	call          func() error
	check         float64
}

// An aside is timed in the first few rounds, and only for a note.
type aside struct {
	call func() error
	note func(ourRate, itsRate float64) string
}

// An entrant is one setting of one peer.
type entrant struct {
	library string
	setting
	*runner
}

func (c contest) agrees(library string, check float64) error {
	if !(math.Abs(c.check-check) <= c.tolerance*math.Abs(check)) {
		return fmt.Errorf("the sides disagree: our check is %g, and %s's is %g", c.check, library, check)
	}
	return nil
}

// hold times the contest and sets us against the peers' fastest setting.
func (r run) hold(c contest) (row, error) {
	var entrants []entrant
	var peerNotes []string
	for _, s := range []script{c.peer, c.secondPeer} {
		if s.module == "" {
			continue
		}
		p, err := r.startPeer(s)
		if err != nil {
			return row{}, err
		}
		defer p.close()
		if err := c.agrees(p.Library, p.Check); err != nil {
			return row{}, err
		}
		if entrants = append(entrants, p.entrants(cmp.Or(c.peerShare, 1))...); p.Note != "" {
			peerNotes = append(peerNotes, p.Note)
		}
	}
	for _, p := range c.goPeers {
		if err := c.agrees(p.library, p.check); err != nil {
			return row{}, err
		}
		entrants = append(entrants, entrant{p.library, setting{p.name, runtime.GOMAXPROCS(0)}, repeating(p.call)})
	}

	f := field{ours: repeating(c.ours)}
	for _, e := range entrants {
		f.rivals = append(f.rivals, e.runner)
	}
	for _, a := range c.asides {
		f.asides = append(f.asides, repeating(a.call))
	}
	var peak *peakMeter
	if c.flops > 0 {
		peak = newPeakMeter()
		f.asides = append(f.asides, peak.runner)
	}
	if err := r.schedule().time(f); err != nil {
		return row{}, err
	}

	sortByMedian(entrants)
	result := c.standing(f.ours, entrants)
	result.notes = append(result.notes, peerNotes...)
	for i, a := range c.asides {
		result.notes = append(result.notes, a.note(f.ours.median(), f.asides[i].median()))
	}
	if peak != nil {
		result.notes = append(result.notes, peak.note(f.ours.median()*c.flops))
	}
	if rounds := len(f.ours.rates); rounds < r.schedule().rounds {
		result.notes = append(result.notes, fmt.Sprint(rounds, " rounds"))
	}
	return result, r.noteHopeful(c.peer.family, entrants)
}

func sortByMedian(entrants []entrant) {
	slices.SortStableFunc(entrants, func(a, b entrant) int { return cmp.Compare(b.median(), a.median()) })
}

// standing sets us against the first of the ranking, and notes the best of each other kind of setting.
func (c contest) standing(ours *runner, ranking []entrant) row {
	best := ranking[0]
	ratio := ours.median() / best.median()
	least, greatest := ours.ratioRange(best.runner)
	result := row{
		ours:   c.unit(ours.median()),
		peer:   c.unit(best.median()),
		ratio:  fmt.Sprintf("%s× (%s–%s)", figure(ratio), figure(least), figure(greatest)),
		target: verdict(fmt.Sprintf("%g×", c.target), ratio >= c.target),
		notes:  []string{fmt.Sprintf("%s, threads: %d", best.describe(best.Name), best.Threads)},
	}
	seen := map[string]bool{best.describe(best.kind()): true}
	for _, e := range ranking {
		result.libraries = append(result.libraries, strings.Split(e.library, ", ")...)
		if name := e.describe(e.kind()); !seen[name] {
			if seen[name] = true; e.library == best.library {
				name = e.kind()
			}
			result.notes = append(result.notes, fmt.Sprintf("%s× %s", figure(ours.median()/e.median()), name))
		}
	}
	return result
}

// describe puts the library, less its version, before a setting's name. A script
// that has several libraries names the right one in each setting itself.
func (e entrant) describe(name string) string {
	end := strings.LastIndex(e.library, " ")
	if end < 0 || strings.Contains(e.library, ",") {
		return name
	}
	return e.library[:end] + " " + name
}
