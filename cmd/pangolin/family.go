package main

import (
	"context"
	"flag"
	"slices"
	"strings"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/parzen"
)

// A family is some kinds of model that share their settings.
type family struct {
	kinds []string
	about string // what help says of them
	new   func() settings
}

var families = []family{
	{[]string{"ae", "dae", "cae", "caeh", "mae"}, aboutEncoders, func() settings { return new(encoderSettings) }},
	{[]string{"knn"}, aboutKNN, func() settings { return new(knnSettings) }},
	densityFamily(parzen.Parzen),
	densityFamily(parzen.Manifold),
	densityFamily(parzen.NonLocal),
	densityFamily(parzen.Mixture),
	{[]string{"energy"}, aboutEnergy, func() settings { return new(energySettings) }},
	{[]string{"mtc"}, aboutMTC, func() settings { return new(mtcSettings) }},
	{[]string{"detector"}, aboutDetector, func() settings { return new(detectorSettings) }},
}

// The settings of a family are the values of its flags.
type settings interface {
	define(flags *flag.FlagSet)
	// prepare readies them to train a kind of model, and may adjust how its data is read.
	prepare(ctx context.Context, kind string, run runFlags, reading *dataset.Options) error
	// train is [pangolin.Train] with a progress bar, and a last line that sums it up.
	train(ctx context.Context, c *console, data *dataset.Data, config pangolin.Config) (*pangolin.Model, error)
	// recall sets them to those that m was trained with, and returns any other facts
	// about its training. A fact without a value names a flag that had no effect.
	recall(m *pangolin.Model) []fact
}

// A finisher is settings that leave something to clear away once the model is saved.
type finisher interface{ finish() error }

func (f family) includes(kind string) bool { return slices.Contains(f.kinds, strings.ToLower(kind)) }

func findFamily(kind string) (family, error) {
	if importedFamily.includes(kind) {
		return importedFamily, nil
	}
	var kinds []string
	for _, f := range families {
		if f.includes(kind) {
			return f, nil
		}
		kinds = append(kinds, f.kinds...)
	}
	return family{}, usagef("cannot train %q; choose from %s", kind, strings.Join(kinds, ", "))
}

// flagSet returns fresh settings, and the flags that set them.
func (f family) flagSet() (*flag.FlagSet, settings) {
	flags, s := newFlagSet(), f.new()
	s.define(flags)
	return flags, s
}

// heldSettings are the flags of any family, in the order given. They wait for
// KIND, which may come after them, and decides what they mean.
type heldSettings []struct{ name, text string }

// A heldSetting is the flag.Value of one of them.
type heldSetting struct {
	name string
	all  *heldSettings
	bare bool // it needs no value
}

func (h heldSetting) IsBoolFlag() bool { return h.bare }

func (heldSetting) String() string { return "" }

func (h heldSetting) Set(text string) error {
	*h.all = append(*h.all, struct{ name, text string }{h.name, text})
	return nil
}

func (held *heldSettings) define(flags *flag.FlagSet) {
	for _, f := range families {
		own, _ := f.flagSet()
		own.VisitAll(func(f *flag.Flag) {
			if flags.Lookup(f.Name) == nil {
				_, bare := f.Value.(interface{ IsBoolFlag() bool })
				flags.Var(heldSetting{f.Name, held, bare}, f.Name, "")
			}
		})
	}
}

// text returns what was last given for the named flag.
func (held heldSettings) text(name string) (text string) {
	for _, h := range held {
		if h.name == name {
			text = h.text
		}
	}
	return text
}

// resolve returns the settings that the flags give a kind of model.
func (held heldSettings) resolve(kind string) (settings, error) {
	f, err := findFamily(kind)
	if err != nil {
		return nil, err
	}
	flags, s := f.flagSet()
	if d, ok := s.(*detectorSettings); ok {
		if held, err = d.divert(held, flags); err != nil {
			return nil, err
		}
	}
	for _, h := range held {
		if flags.Lookup(h.name) == nil {
			return nil, usagef("-%s does not apply to %s", h.name, kind)
		}
		if err := flags.Set(h.name, h.text); err != nil {
			return nil, usagef("invalid value %q for flag -%s: %v", h.text, h.name, err)
		}
	}
	return s, nil
}
