// Command reproduce repeats the papers' experiments and writes docs/reproduced.md.
//
// Usage:
//
//	go -C bench run ./reproduce [FLAGS] [TABLE[/ROW[/SEED]] | STUDY]...
//
// With no names it runs every table. It skips finished runs, and several processes may
// work at once. It reads data from the folder that PANGOLIN_DATA names.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
)

// studies have no published figure. They run only by name, and print the
// tables and draw the pictures of the methods' own pages.
var studies = map[string]func(context.Context) error{
	"surfaces":        surfaces,
	"spectra":         spectra,
	"colour-tangents": colourTangents,
	"energy-surfaces": energySurfaces,
	"energy-digits":   energyDigits,
	"spiral-picture":  spiralPicture,
	"porcupine":       porcupine,
}

var pictureDir = flag.String("pictures", "../docs/pictures", "the `folder` to write pictures to")

func main() {
	cache, _ := os.UserCacheDir() // with none, the default is under the current folder
	p := project{tables: tables()}
	flag.StringVar(&p.records, "records", "reproduce/records.json", "the `file` of results")
	flag.StringVar(&p.page, "page", "../docs/reproduced.md", "the `file` to write the tables to")
	flag.StringVar((*string)(&p.work), "work", filepath.Join(cache, "pangolin", "reproduce"), "the `folder` for checkpoints and the marks of finished runs")
	workers := flag.Int("workers", 0, "the most threads to use (default all)")
	list := flag.Bool("list", false, "print the names, and run nothing")
	write := flag.Bool("write", false, "write the page from the results, and run nothing")
	forget := flag.Bool("forget", false, "drop the results and checkpoints of the runs named, and run nothing")
	flag.Parse()
	runtime.GOMAXPROCS(*workers)
	log.SetFlags(log.Ltime)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var err error
	switch {
	case *list:
		p.list()
	case *write:
		err = p.update(func(records) {})
	case *forget:
		err = p.forgetNamed(flag.Args())
	case flag.NArg() == 0:
		err = p.runNamed(ctx, []string{"*"})
	default:
		err = p.runNamed(ctx, flag.Args())
	}
	if err != nil {
		log.Fatal(err)
	}
}

func (p project) list() {
	for _, t := range p.tables {
		for _, r := range t.rows {
			left := slices.DeleteFunc(t.jobs(r), func(j job) bool { return p.work.task(j.key).done() })
			fmt.Printf("%-40s %d of %d done\n", t.name+"/"+r.name, r.seeds-len(left), r.seeds)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(studies)) {
		fmt.Printf("%-40s a study, which runs only by name\n", name)
	}
}

func (p project) forgetNamed(names []string) error {
	if len(names) == 0 {
		return errors.New("name the runs to forget, or give '*'")
	}
	jobs, err := selectJobs(p.tables, names)
	for _, j := range jobs {
		if err := p.forget(j); err != nil {
			return fmt.Errorf("%s: %w", j.key, err)
		}
	}
	return err
}

// runNamed goes on after a run that fails, and reports them all at the end.
func (p project) runNamed(ctx context.Context, names []string) error {
	jobs, err := selectJobs(p.tables, slices.DeleteFunc(slices.Clone(names), func(name string) bool { return studies[name] != nil }))
	if err != nil {
		return err
	}
	var failures []error
	attempt := func(name string, do func() error) {
		if ctx.Err() != nil {
			return
		}
		if err := do(); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", name, err))
			log.Print(name, " did not finish")
		}
	}
	for _, j := range jobs {
		attempt(j.key, func() error { return p.do(ctx, j, func() { log.Print(j.key) }) })
	}
	for _, name := range names {
		if study := studies[name]; study != nil {
			attempt(name, func() error {
				fmt.Printf("\n## %s\n\n", name)
				return study(ctx)
			})
		}
	}
	if failures == nil {
		return ctx.Err()
	}
	return errors.Join(failures...)
}
