package main

import (
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
)

const aboutData = `DATA is a CSV, TSV, NPY, NPZ, IDX or fvecs file, gzipped or not; a PNG or JPEG file;
a folder of images, whose subfolders, if any, are the classes; or - for standard input.
`

func overview() string {
	var b strings.Builder
	b.WriteString("Pangolin learns the surface that data lies near.\n\nUsage: pangolin COMMAND [ARGUMENTS] [FLAGS]\n\n")
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, cmd := range commands {
		fmt.Fprintf(w, "  %s %s\t%s\n", cmd.name, cmd.args, cmd.summary)
	}
	w.Flush()
	b.WriteString("\n" + aboutData + "\"pangolin help COMMAND\" describes a command and its flags. Try \"pangolin demo\" first.\n")
	return b.String()
}

func (cmd command) synopsis() string {
	line := "Usage: pangolin " + cmd.name + " " + cmd.args
	if cmd.output != "" {
		line += " -o " + cmd.output
	}
	return strings.TrimSpace(line) + " [FLAGS]"
}

// help describes the command, given its flags and the arguments that came before -h.
func (cmd command) help(w io.Writer, flags *flag.FlagSet, args []string) {
	own, reading := newFlagSet(), newFlagSet()
	if strings.Contains(cmd.args, "DATA") {
		new(dataFlags).define(reading)
	}
	hasSettings := false
	flags.VisitAll(func(f *flag.Flag) {
		if _, ok := f.Value.(heldSetting); ok {
			hasSettings = true
		} else if reading.Lookup(f.Name) == nil {
			own.Var(f.Value, f.Name, f.Usage)
			own.Lookup(f.Name).DefValue = f.DefValue
		}
	})
	shown := slices.DeleteFunc(slices.Clone(families), func(f family) bool {
		return !hasSettings || len(args) > 0 && !f.includes(args[0])
	})
	if len(shown) == 1 {
		cmd.args = strings.Replace(cmd.args, "KIND", strings.ToLower(args[0]), 1)
		cmd.details = shown[0].about + aboutUnset
	}

	fmt.Fprintf(w, "%s\n\n%s\n%s\n", cmd.synopsis(), cmd.summary, cmd.details)
	listFlags(w, "Flags:", own)
	for _, f := range shown {
		settings, _ := f.flagSet()
		listFlags(w, fmt.Sprintf("Flags for %s:", strings.Join(f.kinds, ", ")), settings)
	}
	listFlags(w, aboutData+"Flags for reading it:", reading)
}

// listFlags writes a line for each flag, under a heading if there are any.
func listFlags(w io.Writer, heading string, flags *flag.FlagSet) {
	flags.VisitAll(func(f *flag.Flag) {
		if heading != "" {
			fmt.Fprintf(w, "\n%s\n", heading)
			heading = ""
		}
		operand, usage := flag.UnquoteUsage(f)
		if isSet(f.DefValue) {
			usage += " (default " + f.DefValue + ")"
		}
		fmt.Fprintf(w, "  %-28s %s\n", "-"+f.Name+" "+operand, usage)
	})
}

// isSet reports whether a flag's value, as text, is more than a zero value.
func isSet(value string) bool {
	return !slices.Contains([]string{"", "0", "0x0x0", "false", "auto"}, value)
}
