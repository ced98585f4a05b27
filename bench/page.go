package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/pangolin-ml/pangolin/bench/internal/markdown"
	"github.com/pangolin-ml/pangolin/internal/atomicfile"
)

// writePage replaces the marked parts of the page, and leaves its prose alone.
func writePage(path string, all []section, j journal) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	page := replacePart(string(text), "Run", j.summary())
	for _, s := range all {
		page = replacePart(page, s.title, j.table(s.lines))
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, page)
		return err
	})
}

func marker(title string) string { return "<!-- make bench: " + title + " -->\n" }

// replacePart gives a part that the page lacks a heading at its end.
func replacePart(page, title, content string) string {
	opening, closing := marker(title), "<!-- end -->\n"
	before, rest, found := strings.Cut(page, opening)
	if !found {
		before += "\n## " + title + "\n\n"
	}
	after := rest
	if old, later, closed := strings.Cut(rest, closing); closed && !strings.Contains(old, "<!--") {
		after = later
	}
	return before + opening + "\n" + content + "\n" + closing + after
}

func (j journal) table(lines []line) string {
	text := markdown.Head(headings...)
	for _, l := range lines {
		found, ok := j.Results[l.name]
		if !ok {
			found.Notes = "not run"
		}
		text += markdown.Row(found.cells(l.name)...)
	}
	return text
}

func (j journal) summary() string {
	var libraries []string
	var seconds float64
	var met, missed, failed int
	for _, found := range j.Results {
		libraries, seconds = append(libraries, found.Libraries...), seconds+found.Seconds
		switch {
		case found.Failed:
			failed++
		case strings.HasSuffix(found.Target, missedMark):
			missed++
		case found.Target != "":
			met++
		}
	}
	slices.Sort(libraries)
	return fmt.Sprintf("- **Machine:** %s.\n- **Peers:** %s.\n- **Run:** %d lines in %.0f minutes. %d meet their targets, %d miss them and %d failed to run.\n"+
		"- **Rounds:** %d, in which each side has a turn of %v or of one call. After %v a line stops at its next odd round, from the third on.\n",
		j.Machine, strings.Join(slices.Compact(libraries), ", "), len(j.Results), seconds/60, met, missed, failed, full.rounds, full.turn, full.budget)
}
