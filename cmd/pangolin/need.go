package main

import (
	"fmt"

	"github.com/pangolin-ml/pangolin"
)

// A need is the kinds of model that a command or a picture can use.
type need struct {
	kinds string
	met   func(*pangolin.Model) bool
}

var (
	needsEncoder  = need{"an auto-encoder or mtc", func(m *pangolin.Model) bool { return m.CodeWidth() > 0 }}
	needsHistory  = need{"an auto-encoder, an energy or mtc", func(m *pangolin.Model) bool { return needsNetwork.met(m) || isMTC(m) }}
	needsNetwork  = need{"an auto-encoder or an energy", func(m *pangolin.Model) bool { return isEncoder(m) || isEnergy(m) }}
	needsDensity  = need{"a density or an energy", func(m *pangolin.Model) bool { return isDensity(m) || isEnergy(m) }}
	needsSampler  = need{"an auto-encoder, a density or an energy", func(m *pangolin.Model) bool { return isEncoder(m) || needsDensity.met(m) }}
	needsClasses  = need{"mtc, or knn or a density that was trained with labels", func(m *pangolin.Model) bool { return m.Classes() != nil }}
	needsDetector = need{"a detector", isDetector}
	needsTangents = need{"an auto-encoder, an energy, or knn with -tangents", func(m *pangolin.Model) bool { return isEncoder(m) || m.Dim() > 0 }}
)

func isEncoder(m *pangolin.Model) bool  { return m.AutoEncoder() != nil }
func isDetector(m *pangolin.Model) bool { return m.Detector() != nil }
func isEnergy(m *pangolin.Model) bool   { return m.EnergyModel() != nil }
func isMTC(m *pangolin.Model) bool      { return m.MTC() != nil }

func isDensity(m *pangolin.Model) bool {
	_, ok := m.Density()
	return ok
}

func (n need) check(path string, m *pangolin.Model) error {
	if !n.met(m) {
		return errKind(path, m, n.kinds)
	}
	return nil
}

func errKind(path string, m *pangolin.Model, needed string) error {
	return fmt.Errorf("%s is of the kind %s, and this needs %s", path, m.Kind(), needed)
}
