package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/asm"
)

func defineInfo(*flag.FlagSet) action {
	return func(ctx context.Context, c *console, args []string) error {
		if len(args) == 0 {
			return describeProgram(c.stdout)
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

func describeProgram(w io.Writer) error {
	version := "unknown"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		version = info.Main.Version
	}
	var r report
	r.addf("version", "%s", version)
	r.addf("built with", "%s for %s/%s", runtime.Version(), runtime.GOOS, runtime.GOARCH)
	r.addf("kernels", "%v", asm.Active())
	r.addf("workers", "%d", runtime.GOMAXPROCS(0))
	return r.print(w)
}

func describe(w io.Writer, m *pangolin.Model) error {
	var r report
	r.addf("kind", "%s", m.Kind())
	r.addf("trained on", "%s of %s", plural(m.TrainingRows(), "row"), plural(m.Width(), "column"))
	if columns := m.Columns(); columns != nil && m.Shape().IsZero() {
		r.addf("columns", "%s", strings.Join(columns, ", "))
	}
	if !m.Shape().IsZero() {
		r.addf("shape", "%v", m.Shape())
	}
	if m.LabelColumn() != "" {
		r.addf("label", "%s", m.LabelColumn())
	}
	r.addf("scale", "%v", m.Scaling())

	// Settings are listed under the names of their flags, but for those not in use.
	settings, flags := m.AutoEncoder().Config(), newFlagSet()
	defineSettings(flags, &settings)
	flags.VisitAll(func(f *flag.Flag) {
		if value := f.Value.String(); value != "0" && value != "auto" {
			r.addf(f.Name, "%s", value)
		}
	})
	r.addf("seed", "%d", settings.Seed)
	if history := m.AutoEncoder().History(); len(history) > 0 {
		r.addf("final loss", "%.6g after %s", history[len(history)-1].Loss, plural(len(history), "epoch"))
	}
	return r.print(w)
}
