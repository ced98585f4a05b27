package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/pangolin-ml/pangolin/io/internal/array"
	"github.com/pangolin-ml/pangolin/io/npy"
	"github.com/pangolin-ml/pangolin/io/npz"
)

// archiveTable opens the examples in an NPZ file. The label and carry options
// may name its other arrays, or number the examples' own columns.
func archiveTable(in *input, opts Options) (*table, error) {
	a, err := in.archive()
	if err != nil {
		return nil, err
	}
	names := a.Names()
	if slices.Contains(names, "format") && slices.Contains(names, "shape") && slices.Contains(names, "data") {
		return nil, fmt.Errorf("%w: it is a SciPy sparse matrix; save the result of toarray()", ErrType)
	}
	arrays, lists := newDirectory(a.Names()), map[string]textColumn{}
	refs := append([]string{opts.Label}, opts.Carry...)
	for _, ref := range refs {
		if name, ok := arrays.name(ref); ok && ref != "" {
			lists[ref] = textColumn{name: name}
			names = slices.DeleteFunc(names, func(other string) bool { return other == name })
		} else if _, err := strconv.Atoi(ref); err != nil && ref != "" {
			return nil, arrays.errAbsent(ref)
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("%w: the archive has no array besides those for labels and text, %s", ErrEmpty, arrays)
	}
	name, err := examplesName(a, arrays, opts.Array, names)
	if err != nil {
		return nil, err
	}
	t, err := withArray(a, name, func(src io.Reader) (*table, error) { return arrayTable(npy.NewReader(src)) })
	if err != nil {
		return nil, err
	}
	for _, ref := range refs {
		if list, ok := lists[ref]; ok {
			if list.cells, err = readList(a, list.name, t.rows); err != nil {
				return nil, err
			}
			lists[ref] = list
		}
	}
	t.lists = lists
	if list, ok := lists[opts.Label]; ok {
		t.labelName = list.name
		if t.labels, err = cleanLabels(slices.Clone(list.cells), nil); err != nil {
			return nil, fmt.Errorf("array %q: %w", list.name, err)
		}
	}
	return t, nil
}

// examplesName chooses the array of examples: the one wanted, or else among the
// candidates X, or the only one, or the only one that is more than a list.
func examplesName(a *npz.Archive, arrays directory, wanted string, candidates []string) (string, error) {
	if name, ok := arrays.name(cmp.Or(wanted, "X")); ok && (wanted != "" || slices.Contains(candidates, name)) {
		return name, nil
	} else if wanted != "" {
		return "", arrays.errAbsent(wanted)
	}
	if len(candidates) > 1 {
		candidates = slices.DeleteFunc(candidates, func(name string) bool {
			r, err := withArray(a, name, npy.NewReader)
			return errors.Is(err, ErrType) || err == nil && len(r.Shape()) < 2
		})
	}
	if len(candidates) != 1 {
		return "", fmt.Errorf("%w: the archive holds %s; choose the examples with the array option", ErrAmbiguous, arrays)
	}
	return candidates[0], nil
}

// readList returns an array as text, once its header shows a value for each row.
func readList(a *npz.Archive, name string, rows int) ([]string, error) {
	shape, err := withArray(a, name, npy.ReadShape)
	if err != nil {
		return nil, err
	}
	if n, _ := array.Count(shape, rows); n != rows {
		return nil, fmt.Errorf("%w: array %q has shape %v, but the examples need one value a row, %d in all", ErrShape, name, shape, rows)
	}
	return withArray(a, name, npy.ReadStrings)
}

// withArray calls read on the named array, and adds the name to its error.
func withArray[T any](a *npz.Archive, name string, read func(io.Reader) (T, error)) (result T, err error) {
	member, err := a.Open(name)
	if err == nil {
		result, err = read(member)
	}
	if err != nil {
		err = fmt.Errorf("array %.40q: %w", name, err)
	}
	return result, err
}
