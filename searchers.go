package pangolin

// This file holds the three estimators that a KNN fits.

import (
	"cmp"
	"fmt"

	"github.com/pangolin-ml/pangolin/internal/modelfile"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/tangentdist"
)

const (
	knnKind     = "knn"
	keySettings = "settings"
	keyIndex    = "config" // package knn's
)

// plainSettings are those of a KNN without tangents, as given.
type plainSettings struct {
	Metric   knn.Metric   `json:"metric"`
	Strategy knn.Strategy `json:"strategy"`
	K        int          `json:"k"`
}

func (s plainSettings) addTo(f *modelfile.File) (*modelfile.File, error) {
	f.SetJSON(keySettings, s)
	f.SetJSON(keyIndex, knn.Config{Metric: s.Metric, Strategy: s.Strategy}) // not the scan of KNN.SaveOnly
	return f, nil
}

// An index searches rows that have no labels.
type index struct {
	*knn.Index
	settings plainSettings
}

func (index) kind() string                     { return knnKind }
func (x index) file() (*modelfile.File, error) { return x.settings.addTo(x.File()) }
func (x index) withWorkers(n int) estimator    { return index{x.WithWorkers(n), x.settings} }

func (x index) method() KNN {
	return KNN{Metric: x.Metric(), Strategy: x.settings.Strategy, K: x.settings.K}
}

func loadIndex(m *Model, f *modelfile.File) (_ estimator, err error) {
	var x index
	if x.Index, err = knn.FromFile(f, 0); err != nil {
		return nil, err
	}
	return x, cmp.Or(f.JSON(keySettings, &x.settings), m.checkSearcher(x))
}

// A voter searches rows that have labels.
type voter struct {
	*knn.Classifier
	settings plainSettings
}

func (voter) kind() string                     { return knnKind }
func (v voter) file() (*modelfile.File, error) { return v.settings.addTo(v.File()) }
func (v voter) withWorkers(n int) estimator    { return voter{v.WithWorkers(n), v.settings} }

func (v voter) method() KNN {
	rule := v.Rule()
	return KNN{Metric: v.Metric(), Strategy: v.settings.Strategy, K: rule.K, Vote: rule.Vote, Sigma: rule.Sigma}
}

func loadVoter(m *Model, f *modelfile.File) (_ estimator, err error) {
	var v voter
	if v.Classifier, err = knn.ClassifierFromFile(f, 0); err != nil {
		return nil, err
	}
	return v, cmp.Or(f.JSON(keySettings, &v.settings), m.checkSearcher(v))
}

// A tangentVoter searches by tangent distance, with or without labels.
type tangentVoter struct{ *tangentdist.Model }

func (tangentVoter) kind() string                     { return knnKind }
func (v tangentVoter) file() (*modelfile.File, error) { return v.File() }
func (v tangentVoter) withWorkers(n int) estimator    { return tangentVoter{v.WithWorkers(n)} }

func (v tangentVoter) method() KNN {
	c := v.Config()
	return KNN{
		K: c.K, Vote: c.Vote, Sigma: c.Sigma,
		Tangents: tangentSourceOf(c), Dim: c.Dim, Step: c.Step, Sides: c.Sides, Penalty: c.Penalty, Shortlist: c.Shortlist,
	}
}

func loadTangentVoter(m *Model, f *modelfile.File) (_ estimator, err error) {
	var v tangentVoter
	if v.Model, err = tangentdist.FromFile(f, 0, m.loadLearnedTangents); err != nil {
		return nil, err
	}
	return v, m.checkSearcher(v)
}

func (m *Model) checkSearcher(s searcher) error {
	if s.Len() != m.TrainingRows() || s.Len() == 0 || s.Width() != m.Width() {
		return fmt.Errorf("%w: it holds %d×%d values, and describes %d×%d", ErrDamaged, s.Len(), s.Width(), m.TrainingRows(), m.Width())
	}
	return nil
}
