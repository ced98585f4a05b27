// Command reproduce runs the experiments behind the figures and pictures in
// the docs, and prints their tables in Markdown.
//
// Usage:
//
//	go -C bench run ./reproduce [-pictures DIR] [EXPERIMENT...]
//
// It reads data from the folder that PANGOLIN_DATA names.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/signal"
	"slices"
	"time"
)

// experiments holds each experiment under the name that selects it.
var experiments = map[string]func(context.Context) error{
	"surfaces":            surfaces,
	"densities-spiral":    spiralDensities,
	"densities-published": publishedDensities,
	"densities-automatic": automaticDensities,
	"densities-tuned":     tunedDensity,
	"spectra":             spectra,
	"colour-tangents":     colourTangents,
	"energy-surfaces":     energySurfaces,
	"energy-digits":       energyDigits,
	"porcupine":           porcupine,
	"samples":             samples,
	"tangents-image":      imageTangents,
	"tangents-learned":    learnedTangents,
	"tangents-tuned":      tunedImageTangents,
}

var pictureDir = flag.String("pictures", "../docs/pictures", "the `folder` to write pictures to")

func main() {
	log.SetFlags(0)
	flag.Parse()
	all := slices.Sorted(maps.Keys(experiments))
	names := flag.Args()
	if len(names) == 0 {
		names = all
	}
	for _, name := range names {
		if experiments[name] == nil {
			log.Fatalf("There is no experiment %q. The experiments are %v.", name, all)
		}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	for _, name := range names {
		fmt.Printf("## %s\n\n", name)
		start := time.Now()
		if err := experiments[name](ctx); err != nil {
			log.Fatalf("%s: %v", name, err)
		}
		fmt.Printf("\n(%v)\n\n", time.Since(start).Round(time.Second))
	}
}
