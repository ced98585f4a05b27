// Bench times Pangolin beside the fastest peer for each job and prints the
// ratios as a Markdown table. Run it with "make bench", which installs the peers.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
)

// A run holds the settings that every line shares.
type run struct {
	python  string
	quick   bool
	scratch string // a folder for the files that both sides read
}

func main() {
	var r run
	flag.StringVar(&r.python, "python", "python3", "the `interpreter` that has the peers installed")
	flag.BoolVar(&r.quick, "quick", false, "take a rough look: short rounds, and no torch.compile")
	pattern := flag.String("run", "", "measure only the lines whose names match this `regexp`")
	list := flag.Bool("list", false, "print the lines' names and measure nothing")
	child := flag.String("child", "", "measure the line of this `name` in this process (bench passes this to itself)")
	flag.Parse()

	selected, err := selectLines(*pattern, *child)
	switch {
	case err != nil:
	case *list:
		for _, l := range selected {
			fmt.Println(l.name)
		}
	case *child != "":
		err = r.printRow(selected[0])
	default:
		err = r.printTable(selected)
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

// printTable gives each line a process of its own, because the kernel tier is
// fixed at start-up, and so that no line inherits another's heap.
func (r run) printTable(selected []line) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	fmt.Printf("%s\n\n%s\n", r.caption(), tableHead())
	failed := 0
	for _, l := range selected {
		cmd := exec.Command(self, append([]string{"-child", l.name}, os.Args[1:]...)...)
		cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
		if l.avx2 {
			cmd.Env = append(os.Environ(), "GODEBUG=cpu.avx512f=off")
		}
		if err := cmd.Run(); err != nil {
			fmt.Println(row{line: l.name, notes: []string{"failed: " + err.Error()}})
			failed++
		}
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d lines failed", failed, len(selected))
	}
	return nil
}

// A notRun error says why a line cannot be measured on this machine.
type notRun string

func (reason notRun) Error() string { return "not run: " + string(reason) }

func (r run) printRow(l line) (err error) {
	if r.scratch, err = os.MkdirTemp("", "pangolin-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(r.scratch)

	result, err := l.measure(r)
	if errors.As(err, new(notRun)) {
		result.notes = []string{err.Error()}
	} else if err != nil {
		return fmt.Errorf("%s: %w", l.name, err)
	}
	result.line = l.name
	fmt.Println(result)
	return nil
}
