package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/asm"
)

const infoDetails = `
A model's settings are listed under the names of their flags. Without MODEL it
gives the version and the kernels that this CPU runs.`

func defineInfo(*flag.FlagSet) action {
	return func(ctx context.Context, c *console, args []string) error {
		if len(args) == 0 {
			return describeProgram(c.stdout, runtime.GOMAXPROCS(0))
		}
		m, err := loadModel(ctx, args[0], runFlags{})
		if err != nil {
			return err
		}
		return describe(c.stdout, m)
	}
}

// A report is a list of names with their values.
type report struct{ strings.Builder }

func (r *report) addf(name, format string, args ...any) {
	fmt.Fprintf(r, "%-17s %s\n", name, printable(fmt.Sprintf(format, args...)))
}

func (r *report) print(w io.Writer) error {
	_, err := io.WriteString(w, r.String())
	return err
}

func describeProgram(w io.Writer, workers int) error {
	version := "unknown"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		version = info.Main.Version
	}
	var r report
	r.addf("version", "%s", version)
	r.addf("built with", "%s for %s/%s", runtime.Version(), runtime.GOOS, runtime.GOARCH)
	r.addf("kernels", "%v", asm.Active())
	r.addf("workers", "%d", workers)
	return r.print(w)
}

func describe(w io.Writer, m *pangolin.Model) error {
	var r report
	r.addf("kind", "%s", m.Kind())
	if m.TrainingRows() == 0 {
		r.addf("imported", "for rows of %s", plural(m.Width(), "column"))
	} else {
		r.addf("trained on", "%s of %s", plural(m.TrainingRows(), "row"), plural(m.Width(), "column"))
	}
	if columns := m.Columns(); columns != nil && m.Shape().IsZero() {
		r.addf("columns", "%s", abridge(columns))
	}
	if !m.Shape().IsZero() {
		r.addf("shape", "%v", m.Shape())
	}
	if m.LabelColumn() != "" {
		r.addf("label", "%s", m.LabelColumn())
	}
	r.addf("scale", "%v", m.Scaling())

	if classes := m.Classes(); classes != nil {
		r.addf("classes", "%s", abridge(classes))
	}

	for _, f := range settingsOf(m) {
		r.addf(f.name, "%s", f.value)
	}
	if p := precisionOf(m); p != ae.Float32 {
		r.addf("precision", "%v", p)
	}
	return r.print(w)
}

// settingsOf lists the settings in use under the names of their flags, and then other facts about m's training.
func settingsOf(m *pangolin.Model) (list []fact) {
	f, err := findFamily(m.Kind())
	if err != nil {
		return nil
	}
	flags, settings := f.flagSet()
	facts := settings.recall(m)
	flags.VisitAll(func(f *flag.Flag) {
		if value := f.Value.String(); isSet(value) && !slices.Contains(facts, fact{name: f.Name}) {
			list = append(list, fact{f.Name, value})
		}
	})
	return append(list, slices.DeleteFunc(facts, func(f fact) bool { return f.value == "" })...)
}

// A fact is a line of a model's description.
type fact struct{ name, value string }
