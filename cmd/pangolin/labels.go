package main

import (
	"errors"
	"strings"
	"unicode"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/io/dataset"
)

// lacksLabels reports whether err may come of reading a file for a label column that it does not have.
func lacksLabels(err error) bool {
	return errors.Is(err, dataset.ErrColumn) || errors.Is(err, dataset.ErrShape)
}

// noteOddClasses points out labels that were probably not meant as the classes that they became.
func noteOddClasses(c *console, m *pangolin.Model) {
	classes := m.Classes()
	if len(classes) > 20 && 2*len(classes) > m.TrainingRows() {
		c.notef("there are %d classes in %d rows; the labels may be names or measurements", len(classes), m.TrainingRows())
		return
	}
	seen := map[string]string{}
	for _, class := range classes {
		plain := strings.ToLower(strings.TrimRightFunc(strings.Join(strings.Fields(class), " "), func(r rune) bool { return r == '.' || unicode.IsControl(r) }))
		if other, ok := seen[plain]; ok {
			c.notef("%.40q and %.40q are different classes", other, class)
			return
		}
		seen[plain] = class
	}
}

// noteUnknownLabels points out the rows that m could not have got right.
func noteUnknownLabels(c *console, m *pangolin.Model, e *pangolin.Classification) {
	known := map[string]bool{}
	for _, class := range m.Classes() {
		known[class] = true
	}
	rows, example := 0, ""
	for _, class := range e.Classes {
		if !known[class.Label] {
			rows, example = rows+class.Rows, class.Label
		}
	}
	if rows > 0 {
		// Escapes show how two labels that look alike differ.
		c.notef("labels that training never saw, such as %+.40q, count as errors in %s", example, plural(rows, "row"))
	}
}
