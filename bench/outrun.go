package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Compiling a PyTorch setting takes longer than timing it, even from the cache. So the first
// line of a family tries every kind, and the others of that run leave out those that it outran.

// A kind is outrun if the best round of its best setting is under this share of the leader's median.
const outrunShare = 0.9

// kind is a setting's name up to its first comma.
func (s setting) kind() string {
	kind, _, _ := strings.Cut(s.Name, ",")
	return kind
}

// outrunKinds returns the compiled kinds that clearly lost, given the fastest first.
func outrunKinds(ranking []entrant) (kinds []string) {
	for _, e := range ranking {
		hopeful := slices.ContainsFunc(ranking, func(other entrant) bool {
			return other.kind() == e.kind() && slices.Max(other.rates) >= outrunShare*ranking[0].median()
		})
		if !hopeful && strings.HasPrefix(e.kind(), "compiled") && !slices.Contains(kinds, e.kind()) {
			kinds = append(kinds, e.kind())
		}
	}
	return kinds
}

func (r run) outrunFile(family string) string {
	return filepath.Join(r.shared, "outrun-"+r.platform.suffix+"-"+strings.ReplaceAll(family, "/", "-"))
}

func (r run) outrun(family string) []string {
	text, _ := os.ReadFile(r.outrunFile(family)) // the first line finds none
	return strings.Split(string(text), "\n")
}

func (r run) noteOutrun(family string, ranking []entrant) error {
	if _, err := os.Stat(r.outrunFile(family)); err == nil || family == "" {
		return nil
	}
	return os.WriteFile(r.outrunFile(family), []byte(strings.Join(outrunKinds(ranking), "\n")), 0o600)
}
