package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Compiling a PyTorch setting takes longer than timing it, even from the cache. So the first line
// of a family compiles every kind, and the others of that run only those that came near winning.

// A kind comes near if the best round of any of its settings reaches this share of the leader's median.
const nearShare = 0.9

// kind is a setting's name up to its first comma.
func (s setting) kind() string {
	kind, _, _ := strings.Cut(s.Name, ",")
	return kind
}

// hopefulKinds takes the fastest first.
func hopefulKinds(ranking []entrant) (kinds []string) {
	for _, e := range ranking {
		if slices.Max(e.rates) >= nearShare*ranking[0].median() && !slices.Contains(kinds, e.kind()) {
			kinds = append(kinds, e.kind())
		}
	}
	return kinds
}

func (r run) familyFile(family string) string {
	return filepath.Join(r.shared, fmt.Sprint("family-", runtime.GOMAXPROCS(0), "-", strings.ReplaceAll(family, "/", "-")))
}

// hopeful returns the family's hopeful kinds, or nil for its first line.
func (r run) hopeful(family string) json.RawMessage {
	text, _ := os.ReadFile(r.familyFile(family))
	return text
}

func (r run) noteHopeful(family string, ranking []entrant) error {
	if family == "" || r.hopeful(family) != nil {
		return nil
	}
	text, err := json.Marshal(hopefulKinds(ranking))
	if err != nil {
		return err
	}
	return os.WriteFile(r.familyFile(family), text, 0o600)
}
