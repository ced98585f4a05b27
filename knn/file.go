package knn

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/modelfile"
	"github.com/pangolin-ml/pangolin/mat"
)

// The kinds of model file.
const (
	IndexKind      = "knn-index"
	ClassifierKind = "knn"
)

// The ways in which loading fails, for errors.Is.
var (
	ErrDamaged = modelfile.ErrDamaged
	ErrNewer   = modelfile.ErrNewer
	ErrKind    = modelfile.ErrKind
)

// MarshalBinary returns the rows, ids and settings as a model file. What speeds
// the search depends on the CPU, so Load builds it anew.
func (x *Index) MarshalBinary() ([]byte, error) { return x.File().Encode() }

// File returns the index as a part for a larger model file.
func (x *Index) File() *modelfile.File { return x.file(IndexKind) }

func (x *Index) file(kind string) *modelfile.File {
	snap, f := x.current.Load(), modelfile.New(kind)
	all := &segment{rows: mat.New(0, x.cols)}
	switch {
	case len(snap.parts) == 1 && snap.parts[0].removed == 0:
		all = snap.parts[0].segment
	case len(snap.parts) > 0:
		all, _ = gather(context.Background(), snap.parts, x.config.Workers) // which fails only if cancelled
	}
	f.SetJSON("config", x.config)
	f.SetJSON("next_id", snap.nextID)
	f.SetMatrix("rows", all.rows)
	if all.rows.Rows != snap.nextID {
		setInts(f, "ids", snap.ids())
	}
	return f
}

// Load returns the index that MarshalBinary saved.
func Load(data []byte) (*Index, error) {
	f, err := modelfile.Decode(data, IndexKind)
	if err != nil {
		return nil, err
	}
	return FromFile(f, 0)
}

// FromFile undoes File, for an index with the given cap on its threads.
func FromFile(f *modelfile.File, workers int) (*Index, error) {
	config, nextID := Config{Borrow: true, Workers: workers}, 0
	rows, err := f.Matrix("rows")
	if err := cmp.Or(err, f.JSON("config", &config), f.JSON("next_id", &nextID)); err != nil {
		return nil, err
	}
	var ids []int
	if nextID != rows.Rows {
		if ids, err = getInts(f, "ids", rows.Rows); err != nil {
			return nil, err
		}
	}
	last := -1
	for _, id := range append(ids, nextID) {
		if id <= last {
			return nil, fmt.Errorf("%w: the ids do not rise", ErrDamaged)
		}
		last = id
	}
	x, err := restore(context.Background(), rows, listIDs(ids), nextID, config)
	return x, damaged(err)
}

// MarshalBinary returns the classifier as a model file.
func (c *Classifier) MarshalBinary() ([]byte, error) { return c.File().Encode() }

// File returns the classifier as a part for a larger model file.
func (c *Classifier) File() *modelfile.File {
	f := c.index.file(ClassifierKind)
	f.SetJSON("rule", c.rule)
	setInts(f, "labels", c.labels)
	return f
}

// LoadClassifier returns the classifier that MarshalBinary saved.
func LoadClassifier(data []byte) (*Classifier, error) {
	f, err := modelfile.Decode(data, ClassifierKind)
	if err != nil {
		return nil, err
	}
	return ClassifierFromFile(f, 0)
}

// ClassifierFromFile undoes File, for a classifier with the given cap on its threads.
func ClassifierFromFile(f *modelfile.File, workers int) (*Classifier, error) {
	var rule Rule
	if err := f.JSON("rule", &rule); err != nil {
		return nil, err
	}
	index, err := FromFile(f, workers)
	if err != nil {
		return nil, err
	}
	labels, err := getInts(f, "labels", index.current.Load().nextID)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(rule.Check(), check.Labels(labels, index.Len())); err != nil {
		return nil, damaged(err)
	}
	if !rule.Complete() {
		return nil, fmt.Errorf("%w: the rule lacks a setting", ErrDamaged)
	}
	return newClassifier(index, labels, rule), nil
}

func damaged(err error) error {
	if err != nil {
		return fmt.Errorf("%w: %v", ErrDamaged, err)
	}
	return nil
}

// setInts stores whole numbers as float64, which holds any that can arise exactly.
func setInts(f *modelfile.File, name string, ints []int) {
	values := make([]float64, len(ints))
	for i, v := range ints {
		values[i] = float64(v)
	}
	f.SetFloat64s(name, values)
}

func getInts(f *modelfile.File, name string, count int) ([]int, error) {
	values, err := f.Float64s(name)
	if err != nil {
		return nil, err
	}
	if len(values) != count {
		return nil, fmt.Errorf("%w: it has %d %s, and needs %d", ErrDamaged, len(values), name, count)
	}
	ints := make([]int, count)
	for i, v := range values {
		if !(v >= 0 && v < math.MaxInt) || v != math.Trunc(v) {
			return nil, fmt.Errorf("%w: one of its %s is %v", ErrDamaged, name, v)
		}
		ints[i] = int(v)
	}
	return ints, nil
}
