package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/pangolin-ml/pangolin/io/npy"
	"github.com/pangolin-ml/pangolin/io/npz"
)

// archiveTable opens the examples in an NPZ file, with their labels if
// opts.Label names another of its arrays.
func archiveTable(in *input, opts Options) (*table, error) {
	a, err := in.archive()
	if err != nil {
		return nil, err
	}
	names := a.Names()
	if slices.Contains(names, "format") && slices.Contains(names, "shape") && slices.Contains(names, "data") {
		return nil, fmt.Errorf("%w: it is a SciPy sparse matrix; save the result of toarray()", ErrType)
	}
	arrays := newDirectory(names)
	labelName, _ := arrays.name(opts.Label)
	name, err := examplesName(a, arrays, opts.Array, labelName)
	if err != nil {
		return nil, err
	}
	t, err := arrayTable(openArray(a, name))
	if err != nil {
		return nil, fmt.Errorf("array %q: %w", name, err)
	}
	if labelName == "" {
		if _, err := strconv.Atoi(opts.Label); err != nil && opts.Label != "" {
			return nil, arrays.errAbsent(opts.Label)
		}
		return t, nil
	}
	if t.labels, err = arrayLabels(a, labelName); err != nil {
		return nil, err
	}
	if t.labelName = labelName; len(t.labels) != t.rows {
		return nil, fmt.Errorf("%w: array %q has %d rows, but %q has %d labels", ErrShape, name, t.rows, labelName, len(t.labels))
	}
	return t, nil
}

// examplesName chooses the array of examples: the one wanted, or X, or the
// only one besides the labels, or the only one that is more than a list.
func examplesName(a *npz.Archive, arrays directory, wanted, labels string) (string, error) {
	if name, ok := arrays.name(cmp.Or(wanted, "X")); ok {
		return name, nil
	} else if wanted != "" {
		return "", arrays.errAbsent(wanted)
	}
	names := slices.DeleteFunc(a.Names(), func(name string) bool { return name == labels })
	if len(names) > 1 {
		names = slices.DeleteFunc(names, func(name string) bool {
			r, err := openArray(a, name)
			return errors.Is(err, ErrType) || err == nil && len(r.Shape()) < 2
		})
	}
	if len(names) != 1 {
		return "", fmt.Errorf("%w: the archive holds %s; choose the examples with the array option", ErrAmbiguous, arrays)
	}
	return names[0], nil
}

func openArray(a *npz.Archive, name string) (*npy.Reader, error) {
	member, err := a.Open(name)
	if err != nil {
		return nil, err
	}
	return npy.NewReader(member)
}

func arrayLabels(a *npz.Archive, name string) ([]string, error) {
	member, err := a.Open(name)
	if err != nil {
		return nil, err
	}
	labels, err := cleanLabels(npy.ReadStrings(member))
	if err != nil {
		return nil, fmt.Errorf("array %q: %w", name, err)
	}
	return labels, nil
}
