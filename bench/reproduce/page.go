package main

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pangolin-ml/pangolin/bench/internal/markdown"
)

//go:embed page.md
var pageTemplate string

func page(tables []table, all records) string {
	var sections []string
	for _, t := range tables {
		sections = append(sections, t.section(all))
	}
	machines := map[string]bool{}
	for _, r := range all {
		machines[r.Machine] = true
	}
	return strings.NewReplacer(
		"{{tables}}", strings.Join(sections, "\n"),
		"{{machines}}", cmp.Or(strings.Join(slices.Sorted(maps.Keys(machines)), ", and "), "no machine yet"),
	).Replace(pageTemplate)
}

func (t table) section(all records) string {
	grid := [][]string{{"Row", "Method", t.columns[0].heading, "Published", "Spread"}}
	for _, c := range t.columns[1:] {
		grid[0] = append(grid[0], c.heading)
	}
	grid[0] = append(grid[0], "Seeds", "Time", "Notes")
	for _, r := range t.rows {
		grid = append(grid, t.cells(r, all))
	}
	grid = withoutEmptyColumns(grid)
	text := fmt.Sprintf("## %s\n\n%s The table's name is `%s`.\n\n%s", t.title, strings.TrimSpace(t.before), t.name, markdown.Head(grid[0]...))
	for _, cells := range grid[1:] {
		text += markdown.Row(cells...)
	}
	if t.after != "" {
		text += "\n" + strings.TrimSpace(t.after) + "\n"
	}
	return text
}

func (t table) cells(r row, all records) []string {
	var runs []record
	var seconds []float64
	for _, j := range t.jobs(r) {
		if run, ok := all[j.key]; ok {
			runs, seconds = append(runs, run), append(seconds, run.Seconds)
		}
	}
	first, spread := t.columns[0].summarise(runs)
	cells := []string{"`" + r.name + "`", r.label, cmp.Or(first, "not run"), r.published, spread}
	for _, c := range t.columns[1:] {
		mean, _ := c.summarise(runs)
		cells = append(cells, mean)
	}
	seeds := fmt.Sprint(len(runs))
	if len(runs) < r.seeds {
		seeds += fmt.Sprint(" of ", r.seeds)
	}
	if runs == nil {
		return append(cells, seeds, "", "")
	}
	return append(cells, seeds, duration(average(seconds)), runs[0].Note)
}

// summarise leaves out what the runs cannot tell.
func (c column) summarise(runs []record) (mean, spread string) {
	var values []float64
	for _, r := range runs {
		if v, ok := r.Figures[c.heading]; ok {
			values = append(values, v)
		}
	}
	show := func(v float64) string { return strings.Replace(fmt.Sprintf(c.format, v), "-", "−", 1) }
	if len(values) > 0 {
		mean = show(average(values))
	}
	if len(values) > 1 {
		spread = show(slices.Min(values)) + " to " + show(slices.Max(values))
	}
	return mean, spread
}

func average(values []float64) (mean float64) {
	for _, v := range values {
		mean += v
	}
	return mean / float64(len(values))
}

func duration(seconds float64) string {
	switch {
	case seconds < 10:
		return fmt.Sprintf("%.2g s", seconds)
	case seconds < 120:
		return fmt.Sprintf("%.0f s", seconds)
	}
	return fmt.Sprintf("%.1f min", seconds/60)
}

// withoutEmptyColumns drops each column that has nothing under its heading.
func withoutEmptyColumns(grid [][]string) [][]string {
	kept := make([][]string, len(grid))
	for j := range grid[0] {
		if slices.ContainsFunc(grid[1:], func(cells []string) bool { return cells[j] != "" }) {
			for i := range grid {
				kept[i] = append(kept[i], grid[i][j])
			}
		}
	}
	return kept
}
