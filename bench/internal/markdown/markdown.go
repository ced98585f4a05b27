// Package markdown writes the tables of the generated pages.
package markdown

import "strings"

// Row returns one line of a table.
func Row(cells ...string) string {
	line := "|"
	for _, cell := range cells {
		line += " " + strings.NewReplacer("|", `\|`, "\n", " ").Replace(cell) + " |"
	}
	return line + "\n"
}

// Head returns a table's first two lines.
func Head(headings ...string) string {
	return Row(headings...) + "|" + strings.Repeat("---|", len(headings)) + "\n"
}
