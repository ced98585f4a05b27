package main

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pangolin-ml/pangolin/mat"
)

func TestLineNamesAreUnique(t *testing.T) {
	for _, l := range lines() {
		if selected, err := selectLines("", l.name); err != nil || len(selected) != 1 {
			t.Errorf("%s selects %d lines, error %v", l.name, len(selected), err)
		}
	}
}

func TestTurnsAlternate(t *testing.T) {
	var turns strings.Builder
	named := func(name string) *runner {
		return &runner{turn: func(time.Duration) (float64, error) {
			turns.WriteString(name)
			return 1, nil
		}}
	}
	if err := (schedule{rounds: 3}).time([]*runner{named("a"), named("b"), named("c")}); err != nil {
		t.Fatal(err)
	}
	if got, want := turns.String(), "abccbaabc"; got != want {
		t.Errorf("turns were %s, want %s", got, want)
	}
}

func TestOnlyHopelessSettingsStopEarly(t *testing.T) {
	scripted := func(rates ...float64) *runner {
		r := new(runner)
		r.turn = func(time.Duration) (float64, error) { return rates[len(r.rates)%len(rates)], nil }
		return r
	}
	ours, leader, erratic, slow := scripted(1), scripted(10), scripted(2, 8, 2), scripted(7)
	if err := (schedule{rounds: 9}).time([]*runner{ours, leader, erratic, slow}, leader, erratic, slow); err != nil {
		t.Fatal(err)
	}
	if got, want := []int{len(ours.rates), len(leader.rates), len(erratic.rates), len(slow.rates)}, []int{9, 9, 9, heatRounds}; !slices.Equal(got, want) {
		t.Errorf("the runners had %v turns, want %v", got, want)
	}
}

func TestPeerIsCreditedWithItsBestMedian(t *testing.T) {
	settings := []setting{{"eager", 1}, {"eager", 2}, {"compiled", 1}, {"compiled", 2}}
	runners := []*runner{
		{rates: []float64{1, 100, 1}},
		{rates: []float64{3, 3, 3}},
		{rates: []float64{5, 0, 5}},
		{rates: []float64{4, 4, 4}},
	}
	var got []setting
	for _, s := range rank(settings, runners) {
		got = append(got, s.setting)
	}
	if want := []setting{{"compiled", 1}, {"eager", 2}}; !slices.Equal(got, want) {
		t.Errorf("ranking is %v, want %v", got, want)
	}
}

func TestPeerDoesNotInheritHandicaps(t *testing.T) {
	t.Setenv("OPENBLAS_CORETYPE", "Nehalem")
	t.Setenv("OMP_NUM_THREADS", "1")
	env := peerEnvironment()
	if slices.Contains(env, "OPENBLAS_CORETYPE=Nehalem") || slices.Contains(env, "OMP_NUM_THREADS=1") {
		t.Error("the peer inherits a variable that slows it")
	}
}

func TestCycleSkipsAShortLastBatch(t *testing.T) {
	next := cycle(mat.Of(5, 1, []float32{0, 1, 2, 3, 4}), 2)
	got := slices.Concat(next().Data, next().Data, next().Data)
	if want := []float32{0, 1, 2, 3, 0, 1}; !slices.Equal(got, want) {
		t.Errorf("rows came as %v, want %v", got, want)
	}
}

func TestFigure(t *testing.T) {
	for x, want := range map[float64]string{0.12345: "0.123", 2: "2.00", 99.96: "100", 999.6: "1,000", 1234567: "1,230,000"} {
		if got := figure(x); got != want {
			t.Errorf("figure(%v) = %s, want %s", x, got, want)
		}
	}
}
