package main

import (
	"context"
	"fmt"
	"path"
	"strconv"
	"strings"
)

// tables lists the page's tables, in its order.
func tables() []table {
	return []table{
		uspsDensities(), spiralDensities(),
		uspsTangents(), mnistTangents(), learnedTangents(),
		mnistClassifiers(), fewLabels(), smallClassifiers(),
		samples(),
	}
}

// A table sets our results beside published ones.
type table struct {
	name, title   string
	before, after string // Markdown
	// The first column is the one that was published, and the page gives its spread.
	columns []column
	rows    []row
}

// A column is something that runs measure. The page shows its mean over a row's seeds.
type column struct{ heading, format string }

// A row is one experiment, which is run with each seed from 0.
type row struct {
	name      string // selects the row, and names its records
	label     string
	published string
	seeds     int
	measure   measure
}

type measure func(context.Context, *run) (outcome, error)

// An outcome is what one run found.
type outcome struct {
	figures figures
	note    string // such as the settings that it chose; the page shows the first seed's
}

type figures map[column]float64

// A job is one seed of one row.
type job struct {
	key     string // TABLE/ROW/SEED
	seed    uint64
	measure measure
}

func (t table) jobs(r row) []job {
	jobs := make([]job, r.seeds)
	for seed := range jobs {
		jobs[seed] = job{path.Join(t.name, r.name, strconv.Itoa(seed)), uint64(seed), r.measure}
	}
	return jobs
}

// selectJobs returns the jobs that match each pattern in turn. A pattern is
// TABLE, TABLE/ROW or TABLE/ROW/SEED, with the wildcards of path.Match.
func selectJobs(all []table, patterns []string) (selected []job, err error) {
	for _, pattern := range patterns {
		whole, before := pattern+strings.Repeat("/*", max(0, 2-strings.Count(pattern, "/"))), len(selected)
		for _, t := range all {
			for _, r := range t.rows {
				for _, j := range t.jobs(r) {
					if matched, _ := path.Match(whole, j.key); matched { // a malformed pattern matches nothing
						selected = append(selected, j)
					}
				}
			}
		}
		if len(selected) == before {
			return nil, fmt.Errorf("nothing is named %q; -list prints the names", pattern)
		}
	}
	return selected, nil
}
