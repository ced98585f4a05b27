package main

import (
	"cmp"
	"errors"
	"flag"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/pangolin-ml/pangolin/ae"
)

func newFlagSet() *flag.FlagSet {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	return flags
}

// parseFlags parses flags wherever they stand before a "--", and returns the
// other arguments: after an error, those before it.
func parseFlags(flags *flag.FlagSet, args []string) (others []string, err error) {
	for {
		if err := flags.Parse(args); err != nil {
			return others, err
		}
		rest := flags.Args()
		if parsed := len(args) - len(rest); len(rest) == 0 || parsed > 0 && args[parsed-1] == "--" {
			return append(others, rest...), nil
		}
		others, args = append(others, rest[0]), rest[1:]
	}
}

// A count is a flag that must be at least 1. It is 0 while unset.
type count int

func (n *count) String() string { return strconv.Itoa(int(*n)) }

func (n *count) Set(text string) error {
	v, err := strconv.ParseInt(strings.TrimSpace(text), 10, 32)
	if err != nil || v < 1 {
		return errors.New("want a whole number from 1 to 2147483647")
	}
	*n = count(v)
	return nil
}

// A countOrNone is a count that may be 0.
type countOrNone int

func (n *countOrNone) String() string { return (*count)(n).String() }

func (n *countOrNone) Set(text string) error {
	if text == "0" {
		*n = 0
	} else if (*count)(n).Set(text) != nil {
		return errors.New("want a whole number from 0 to 2147483647")
	}
	return nil
}

// A countOrWord is a count, or a word that stands for a special value.
type countOrWord struct {
	n     *int
	word  string
	value int
}

func (c countOrWord) String() string {
	if *c.n == c.value {
		return c.word
	}
	return strconv.Itoa(*c.n)
}

func (c countOrWord) Set(text string) error {
	if strings.EqualFold(text, c.word) {
		*c.n = c.value
	} else if (*count)(c.n).Set(text) != nil {
		return errors.New("want a whole number from 1, or " + c.word)
	}
	return nil
}

// counts is a flag that lists counts, with commas between them.
type counts []int

func (list *counts) String() string {
	texts := make([]string, len(*list))
	for i, n := range *list {
		texts[i] = strconv.Itoa(n)
	}
	return strings.Join(texts, ",")
}

func (list *counts) Set(text string) error {
	*list = nil
	for part := range strings.SplitSeq(text, ",") {
		var n count
		if err := n.Set(part); err != nil {
			return err
		}
		*list = append(*list, int(n))
	}
	return nil
}

// An amount is a flag for a setting in which 0 would mean
// "choose for me". Given as a flag, 0 means none.
type amount float64

func (a *amount) String() string { return strconv.FormatFloat(max(float64(*a), 0), 'g', 4, 64) }

func (a *amount) Set(text string) error {
	v, err := strconv.ParseFloat(text, 64)
	if err != nil || !(0 <= v && v <= math.MaxFloat32) {
		return errors.New("want a number that is finite and not negative")
	}
	*a = amount(cmp.Or(v, ae.Off))
	return nil
}

// A positive is a flag that must be above 0. It is 0 while unset.
type positive float64

func (p *positive) String() string { return (*amount)(p).String() }

func (p *positive) Set(text string) error {
	if err := (*amount)(p).Set(text); err != nil || *p <= 0 {
		return errors.New("want a finite number above 0")
	}
	return nil
}

// A rate is a flag for a share above 0 and below 1. It is 0 while unset.
type rate float64

func (r *rate) String() string { return strconv.FormatFloat(float64(*r), 'g', -1, 64) }

func (r *rate) Set(text string) error {
	number, isPercent := strings.CutSuffix(text, "%")
	v, err := strconv.ParseFloat(number, 64)
	if isPercent {
		v /= 100
	}
	if err != nil || !(0 < v && v < 1) {
		return errors.New("want a share above 0 and below 1, as 0.01 or 1%")
	}
	*r = rate(v)
	return nil
}

// names is a flag that lists names, with commas between them. It may be repeated.
type names []string

func (list *names) String() string { return strings.Join(*list, ",") }

func (list *names) Set(text string) error {
	for name := range strings.SplitSeq(text, ",") {
		if name = strings.TrimSpace(name); name != "" {
			*list = append(*list, name)
		}
	}
	return nil
}

// charVar defines a flag that is one ASCII character, or "tab" or "space".
func charVar(flags *flag.FlagSet, p *byte, name, usage string) {
	flags.Func(name, usage, func(text string) error {
		switch {
		case text == "tab" || text == `\t`:
			*p = '\t'
		case text == "space":
			*p = ' '
		case len(text) == 1:
			*p = text[0]
		default:
			return errors.New("want one character")
		}
		return nil
	})
}

// runFlags are the flags of every command that computes.
type runFlags struct {
	seed    uint64
	workers int

	// Only train sets these two.
	precision ae.Precision
	model     string // the file that it writes
}

func (f *runFlags) define(flags *flag.FlagSet) {
	flags.Uint64Var(&f.seed, "seed", 0, "the `number` that fixes every random choice")
	flags.Var((*countOrNone)(&f.workers), "workers", "use at most `n` threads (default 0: one for each core)")
}
