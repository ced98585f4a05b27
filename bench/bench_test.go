package main

import (
	"errors"
	"os"
	"path/filepath"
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
	if err := (schedule{5, 0, time.Hour}).time(field{named("a"), []*runner{named("b")}, []*runner{named("c")}}); err != nil {
		t.Fatal(err)
	}
	if got, want := turns.String(), "abccbaabcbaab"; got != want {
		t.Errorf("turns were %s, want %s", got, want)
	}
}

func TestOnlyHopelessSettingsStopEarly(t *testing.T) {
	scripted := func(rates ...float64) *runner {
		r := new(runner)
		r.turn = func(time.Duration) (float64, error) { return rates[len(r.rates)%len(rates)], nil }
		return r
	}
	rivals := []*runner{scripted(10), scripted(3, 9, 3), scripted(7), scripted(5), scripted(2)}
	if err := (schedule{7, 0, time.Hour}).time(field{ours: scripted(1), rivals: rivals}); err != nil {
		t.Fatal(err)
	}
	for i, want := range []int{7, 7, 3, 2, 1} {
		if got := len(rivals[i].rates); got != want {
			t.Errorf("rival %d had %d turns, want %d", i, got, want)
		}
	}
}

func ranked() []entrant {
	timed := func(name string, threads int, rates ...float64) entrant {
		return entrant{"Peer 1.0", setting{name, threads}, &runner{rates: rates}}
	}
	entrants := []entrant{
		timed("eager", 1, 1, 100, 1), timed("eager", 2, 5, 0.1, 5), timed("lazy", 2, 1, 1, 1),
		timed("compiled loss, small", 2, 2, 2, 2), timed("compiled loss, large", 2, 4, 4.9, 4), timed("compiled step", 2, 2.5, 2.5, 4),
	}
	sortByMedian(entrants)
	return entrants
}

func TestPeerIsCreditedWithItsBestMedian(t *testing.T) {
	got := contest{unit: rowsPerSecond(1), target: 3}.standing(&runner{rates: []float64{10, 10, 10}}, ranked()).result()
	if want := "Peer eager, threads: 2; 2.50× compiled loss; 4.00× compiled step; 10.0× lazy"; got.Notes != want {
		t.Errorf("the notes are %q, want %q", got.Notes, want)
	}
	if got.Ratio != "2.00× (2.00–100)" || got.Target != "3× **missed**" {
		t.Errorf("the ratio is %s against %s, want 2, missed", got.Ratio, got.Target)
	}
}

func TestOneNearRoundKeepsAKindInItsFamily(t *testing.T) {
	if got, want := hopefulKinds(ranked()), []string{"eager", "compiled loss"}; !slices.Equal(got, want) {
		t.Errorf("%q are kept, want %q", got, want)
	}
}

func TestThePageKeepsItsProseAndShowsEveryLine(t *testing.T) {
	path := filepath.Join(t.TempDir(), "page.md")
	if err := os.WriteFile(path, []byte("Before.\n<!-- make bench: A -->\nstale\n<!-- end -->\nAfter.\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	j, all := newJournal(), []section{{"A", []line{{name: "good"}, {name: "bad"}}}, {"B", []line{{name: "absent"}}}}
	j.Results["good"], j.Results["bad"] = result{Ours: "1 ms"}, failure(errors.New("a|b\nc"))
	var pages [2]string
	for i := range pages {
		err := writePage(path, all, j)
		text, _ := os.ReadFile(path)
		if pages[i] = string(text); err != nil {
			t.Fatal(err)
		}
	}
	for _, want := range []string{"Before.", "After.", "| `good` | 1 ms |", `**failed:** a\|b c |`, "## B", "| not run |"} {
		if !strings.Contains(pages[0], want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	if strings.Contains(pages[0], "stale") || pages[0] != pages[1] {
		t.Errorf("the page is\n%s\nand then\n%s", pages[0], pages[1])
	}
	if !j.has("good") || j.has("bad") || j.has("absent") {
		t.Error("a resumed run would measure the wrong lines")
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

func TestThePageHasAPlaceForEachTable(t *testing.T) {
	page, err := os.ReadFile("../docs/benchmarks.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range sections() {
		if !strings.Contains(string(page), marker(s.title)) {
			t.Errorf("docs/benchmarks.md lacks %s", marker(s.title))
		}
	}
}
