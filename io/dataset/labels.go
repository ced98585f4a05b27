package dataset

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pangolin-ml/pangolin/io/csv"
	"github.com/pangolin-ml/pangolin/io/idx"
	"github.com/pangolin-ml/pangolin/io/npy"
)

// OpenLabels loads a file of labels, as [ReadLabels] does.
func OpenLabels(path string) ([]string, error) { return withFile(path, ReadLabels) }

// ReadLabels loads one label for each row, from an array of numbers or text,
// an archive's only array or the one with a usual name (y, label, labels,
// class or target), or text with one label on each line. The first line is a
// header if it is such a name, or is the only one that is not a number.
func ReadLabels(src io.Reader) ([]string, error) {
	in, err := newInput(src)
	if err != nil {
		return nil, err
	}
	switch in.format {
	case formatNPY:
		return cleanLabels(npy.ReadStrings(in))
	case formatIDX:
		r, err := idx.NewReader(in)
		if err != nil {
			return nil, err
		}
		return cleanLabels(r.ReadStrings())
	case formatNPZ:
		return archiveLabels(in)
	case formatText:
		return textLabels(in)
	}
	return nil, fmt.Errorf("%w: labels must be text, NPY, NPZ or IDX", ErrFormat)
}

func isUsualLabelName(name string) bool {
	return slices.Contains([]string{"y", "label", "labels", "class", "target"}, fold(name))
}

func archiveLabels(in *input) ([]string, error) {
	a, err := in.archive()
	if err != nil {
		return nil, err
	}
	names := a.Names()
	if len(names) > 1 {
		names = slices.DeleteFunc(names, func(name string) bool { return !isUsualLabelName(name) })
	}
	if len(names) != 1 {
		return nil, fmt.Errorf("%w: the archive holds %s; save the labels alone, or as y", ErrAmbiguous, newDirectory(a.Names()))
	}
	return cleanLabels(withArray(a, names[0], npy.ReadStrings))
}

func textLabels(in *input) ([]string, error) {
	r, err := csv.NewReader(in, csv.Dialect{Separator: ',', Header: csv.HeaderNo})
	if err != nil {
		return nil, err
	}
	if r.Width() > 1 {
		return nil, fmt.Errorf("%w: a file of labels must have one column, not %d", ErrShape, r.Width())
	}
	var labels []string
	for err = r.Next(); err == nil; err = r.Next() {
		label, err := cleanLabel(r.Text(0))
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", r.Line(), err)
		}
		labels = append(labels, label)
	}
	if err != io.EOF {
		return nil, err
	}
	if startsWithName(labels) {
		labels = labels[1:]
	}
	return cleanLabels(labels, nil)
}

func startsWithName(lines []string) bool {
	isWord := func(s string) bool { _, err := strconv.ParseFloat(s, 64); return err != nil }
	if len(lines) == 0 || slices.Contains(lines[1:], lines[0]) { // "y" may be a class, beside "n"
		return false
	}
	return isUsualLabelName(lines[0]) || len(lines) > 1 && isWord(lines[0]) && !slices.ContainsFunc(lines[1:], isWord)
}

// cleanLabels cleans the labels that a reader returned, or passes on its error.
func cleanLabels(labels []string, err error) ([]string, error) {
	if err != nil {
		return nil, err
	}
	if len(labels) == 0 {
		return nil, fmt.Errorf("%w: there are no labels", ErrEmpty)
	}
	for i := range labels {
		if labels[i], err = cleanLabel(labels[i]); err != nil {
			return nil, fmt.Errorf("row %d: %w", i, err)
		}
	}
	return labels, nil
}

// cleanLabel gives a whole number that was saved as a float, such as 3.0 or
// 3.000e+00, its usual spelling, so that classes match between files.
func cleanLabel(label string) (string, error) {
	switch {
	case label == "" || label == "NaN" || label == "nan":
		return "", fmt.Errorf("%w; every row needs a label", ErrGap)
	case !utf8.ValidString(label):
		return "", errEncoding(label)
	case strings.Contains(label, "."):
		if v, err := strconv.ParseFloat(label, 64); err == nil && v == math.Trunc(v) && math.Abs(v) < 1e15 {
			return strconv.FormatInt(int64(v), 10), nil
		}
	}
	return label, nil
}

func errEncoding(cell string) error {
	return fmt.Errorf("%w: %.40q is not UTF-8 text; save the file in UTF-8", ErrFormat, cell)
}
