// Pangolin trains manifold-learning models and applies them to data files.
//
// Usage:
//
//	pangolin COMMAND [ARGUMENTS] [FLAGS]
//
// "pangolin help" lists the commands, and docs/command.md describes them.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/pangolin-ml/pangolin"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C kills
	os.Exit(run(ctx, systemConsole(), os.Args[1:]))
}

// A command is one of the program's verbs.
type command struct {
	name    string
	args    string // one word for each argument, in brackets if it is optional
	output  string // what -o must name, or "" if it is optional
	summary string
	details string // what help says below the summary
	// define adds the command's flags, and returns what to do once they are parsed.
	define func(*flag.FlagSet) action
}

type action func(ctx context.Context, c *console, args []string) error

var commands = []command{
	{"demo", "", "", "Train on the built-in digits, print what was measured and write pictures.", demoDetails, defineDemo},
	{"train", "KIND DATA", "MODEL", "Learn a model from data, and save it.", trainDetails, defineTrain},
	{"import", "WEIGHTS", "MODEL", "Make a model of a PyTorch stack of Linear layers.", importDetails, defineImport},
	{"encode", "MODEL DATA", "", "Write each row's code.", encodeDetails, defineEncode},
	{"reconstruct", "MODEL DATA", "", "Write each row denoised.", reconstructDetails, defineReconstruct},
	{"tangents", "MODEL DATA", "", "Write the directions in which the data varies at each row.", tangentsDetails, defineTangents},
	{"sample", "MODEL", "", "Write new rows.", sampleDetails, defineSample},
	{"neighbors", "MODEL [DATA]", "", "Write each row's nearest training rows.", neighborsDetails, defineNeighbors},
	{"density", "MODEL DATA", "", "Write each row's log-density, or its energy.", densityDetails, defineDensity},
	{"classify", "MODEL DATA", "", "Write each row's most probable label.", classifyDetails, defineClassify},
	{"score", "MODEL DATA", "", "Write how strange each row is, and which columns are to blame.", scoreDetails, defineScore},
	{"eval", "MODEL DATA", "", "Measure a model on data, as one JSON object.", evalDetails, defineEval},
	{"plot", "WHAT MODEL [DATA]", "FILE", "Draw a picture of what a model has learned.", plotDetails, definePlot},
	{"bench", "", "", "Time this machine for a few seconds.", benchDetails, defineBench},
	{"info", "[MODEL]", "", "Describe a model, or this program.", infoDetails, defineInfo},
}

// The exit statuses.
const (
	exitOK = iota
	exitFailure
	exitUsage
)

// A usageError is a mistake in the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// run carries out a command line and returns the exit status.
func run(ctx context.Context, c *console, args []string) int {
	if len(args) == 0 {
		fmt.Fprint(c.stderr, overview())
		return exitUsage
	}
	name, args := args[0], args[1:]
	switch name {
	case "help", "-h", "-help", "--help":
		if len(args) == 0 {
			fmt.Fprint(c.stdout, overview())
			return exitOK
		}
		name, args = args[0], append(slices.Clip(args[1:]), "-h")
	case "version", "-version", "--version":
		name = "info"
	case "neighbours":
		name = "neighbors"
	}
	i := slices.IndexFunc(commands, func(cmd command) bool { return cmd.name == name })
	if i < 0 {
		c.notef("there is no command %q; \"pangolin help\" lists them", name)
		return exitUsage
	}

	switch err := commands[i].run(ctx, c, args); {
	case err == nil:
		return exitOK
	case errors.As(err, new(usageError)), errors.Is(err, pangolin.ErrConfig):
		c.notef("%v", err)
		fmt.Fprintf(c.stderr, "%s\n\"pangolin help %s\" lists the flags.\n", commands[i].synopsis(), name)
		return exitUsage
	case errors.Is(err, context.Canceled):
		c.notef("interrupted")
	default:
		c.notef("%v", err)
	}
	return exitFailure
}

func (cmd command) run(ctx context.Context, c *console, args []string) error {
	flags := newFlagSet()
	act := cmd.define(flags)
	args, err := parseFlags(flags, args)
	if errors.Is(err, flag.ErrHelp) {
		cmd.help(c.stdout, flags, args)
		return nil
	} else if err != nil {
		return usageError{err}
	}
	switch words := strings.Fields(cmd.args); {
	case len(args) > len(words):
		return usagef("%q is one argument too many", args[len(words)])
	case len(args) < len(words)-strings.Count(cmd.args, "["):
		return usagef("%s is missing", words[len(args)])
	}
	return act(ctx, c, args)
}
