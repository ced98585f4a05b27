package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// A contest is one piece of work, set up for us and for a peer.
type contest struct {
	ours   func() error
	peer   script
	unit   unit
	target float64 // the least ratio of our speed to the peer's

	// Each side computes check from its own output. Unless the two agree within
	// the relative tolerance, the work is not the same and nothing is timed.
	check, tolerance float64

	asides []aside
}

// An aside is timed in the same rounds, but only for a note.
type aside struct {
	call func() error
	note func(ourRate, itsRate float64) string
}

// hold times the contest and sets us against the peer's fastest setting.
func (r run) hold(c contest) (row, error) {
	p, err := r.startPeer(c.peer)
	if err != nil {
		return row{}, err
	}
	defer p.close()
	if !(math.Abs(c.check-p.Check) <= c.tolerance*math.Abs(p.Check)) {
		return row{}, fmt.Errorf("the sides disagree: our check is %g, and %s's is %g", c.check, p.Library, p.Check)
	}

	ours, theirs := repeating(c.ours), p.runners()
	var asides []*runner
	for _, a := range c.asides {
		asides = append(asides, repeating(a.call))
	}
	if err := r.schedule().time(slices.Concat([]*runner{ours}, theirs, asides), theirs...); err != nil {
		return row{}, err
	}

	ranking := rank(p.Settings, theirs)
	best := ranking[0]
	ratio := ours.median() / best.median()
	least, greatest := ours.ratioRange(best.runner)
	notes := []string{fmt.Sprintf("%s, %s, threads: %d", p.Library, best.Name, best.Threads)}
	for _, other := range ranking[1:] {
		notes = append(notes, fmt.Sprintf("%s× %s", figure(ours.median()/other.median()), other.Name))
	}
	if p.Note != "" {
		notes = append(notes, p.Note)
	}
	for i, a := range c.asides {
		notes = append(notes, a.note(ours.median(), asides[i].median()))
	}
	return row{
		ours:   c.unit(ours.median()),
		peer:   c.unit(best.median()),
		ratio:  fmt.Sprintf("%s× (%s–%s)", figure(ratio), figure(least), figure(greatest)),
		target: verdict(fmt.Sprintf("%g×", c.target), ratio >= c.target),
		notes:  notes,
	}, nil
}

type timedSetting struct {
	setting
	*runner
}

// rank sorts the settings, fastest first, and keeps each at its best thread count.
func rank(settings []setting, runners []*runner) []timedSetting {
	timed := make([]timedSetting, len(settings))
	for i := range timed {
		timed[i] = timedSetting{settings[i], runners[i]}
	}
	slices.SortFunc(timed, func(a, b timedSetting) int { return cmp.Compare(b.median(), a.median()) })
	seen := map[string]bool{}
	return slices.DeleteFunc(timed, func(s timedSetting) bool {
		repeated := seen[s.Name]
		seen[s.Name] = true
		return repeated
	})
}
