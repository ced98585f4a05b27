package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/bench/internal/machine"
)

// A project is the tables and the places that hold their results. The records are
// committed, so that running one row leaves the rest of the page standing. What counts
// as done is in the workshop, which is not, so that a fresh clone runs everything.
type project struct {
	tables        []table
	records, page string // paths
	work          workshop
}

// A record is a finished run.
type record struct {
	Figures map[string]float64 `json:"figures"` // by heading
	Note    string             `json:"note,omitempty"`
	Seconds float64            `json:"seconds"` // of processor time
	Machine string             `json:"machine"`
}

type records map[string]record // by the job's key

func newRecord(found outcome, spent time.Duration) record {
	r := record{
		Figures: map[string]float64{}, Note: found.note, Seconds: float64(spent.Milliseconds()) / 1000,
		Machine: fmt.Sprintf("%s with %v kernels", machine.Processor(), asm.Active()),
	}
	for c, value := range found.figures {
		r.Figures[c.heading] = value
	}
	return r
}

// update changes the records and rewrites the page, while other processes wait.
func (p project) update(change func(records)) error {
	t, err := p.work.await(context.Background(), "records") // an interrupt must not lose a finished run
	if err != nil {
		return err
	}
	defer t.release()
	all, err := readRecords(p.records)
	if err != nil {
		return err
	}
	change(all)
	text, err := all.encode()
	if err != nil {
		return err
	}
	return errors.Join(writeFile(p.records, text), writeFile(p.page, []byte(page(p.tables, all))))
}

func readRecords(path string) (records, error) {
	all := records{}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return all, nil
	} else if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(text, &all); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return all, nil
}

// encode gives each record a line, so that a diff shows which runs changed.
func (all records) encode() ([]byte, error) {
	var lines [][]byte
	for _, key := range slices.Sorted(maps.Keys(all)) {
		value, err := json.Marshal(all[key])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
		lines = append(lines, fmt.Appendf(nil, "%q: %s", key, value))
	}
	return fmt.Appendf(nil, "{\n%s\n}\n", bytes.Join(lines, []byte(",\n"))), nil
}
