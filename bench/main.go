// Bench times Pangolin beside the fastest peer for each job. It prints the ratios as it goes, and a
// whole run writes them into docs/benchmarks.md. Run it with "make bench", which installs the peers.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
)

func main() {
	var s suite
	cache, _ := os.UserCacheDir() // with none, the default is under the current folder
	flag.StringVar(&s.python, "python", "python3", "the `interpreter` that has the peers installed")
	flag.BoolVar(&s.quick, "quick", false, "take a rough look: short rounds, and no torch.compile")
	flag.BoolVar(&s.resume, "resume", false, "go on with the last whole run: measure the lines that it lacks or that failed, or those of -run again")
	flag.StringVar(&s.page, "page", "../docs/benchmarks.md", "the `file` whose tables a whole run replaces")
	flag.StringVar(&s.journal, "journal", filepath.Join(cache, "pangolin", "bench.json"), "the `file` in which a whole run keeps each line as it ends")
	flag.StringVar(&s.pattern, "run", "", "measure only the lines whose names match this `regexp`")
	list := flag.Bool("list", false, "print the lines' names and measure nothing")
	child := flag.String("child", "", "measure the line of this `name` in this process (bench passes this to itself)")
	flag.StringVar(&s.dir, "dir", "", "the `folder` that the lines of a run share (bench passes this to itself)")
	flag.Parse()

	selected, err := selectLines(s.pattern, *child)
	switch {
	case err != nil:
	case *list:
		for _, l := range selected {
			fmt.Println(l.name)
		}
	case *child != "":
		err = run{quick: s.quick, shared: s.dir}.report(selected[0])
	default:
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		err = s.measure(ctx, selected)
		stop()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func selectLines(pattern, name string) ([]line, error) {
	matcher, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	selected := slices.DeleteFunc(lines(), func(l line) bool {
		return !matcher.MatchString(l.name) || name != "" && l.name != name
	})
	if len(selected) == 0 {
		return nil, errors.New("no line matches; -list prints their names")
	}
	return selected, nil
}
