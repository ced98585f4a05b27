// Command _estimate prints llvm-mca's estimates for the NEON inner loops, as the
// table in docs/arm.md. Run it with "go run ./asm/_estimate".
package main

import (
	"flag"
	"fmt"
	"log"
	"regexp"
	"slices"
	"strings"
)

// A row names the first loop with a label in a function.
type row struct {
	name, function, label string
	// full marks a loop of nothing but multiply-adds that reuses what it loads, and so can near the peak.
	full bool
}

var mainRows = []row{
	{"Product", "product4NEON", "fours6rows", true},
	{"Product, transposed", "product4NEON", "transposed6rows", true},
	{"Sparse product", "sparse4NEON", "plain6rows", true},
	{"Sparse product, transposed", "sparse4NEON", "transposed6rows", true},
	{"Dot products, 4×4", "dotsNEON", "step", true},
	{"int8 filter with SDOT", "filterSDOT", "fours6rows", true},
	{"int8 filter without SDOT", "filterNEON", "word", false},
	{"Exact distance, in float64", "distanceNEON", "group", false},
	{"Distances to 32 boxes", "boxesNEON", "column", false},
	{"Product, one row", "product4NEON", "fours1rows", false},
	{"Sparse product, one row", "sparse4NEON", "plain1rows", false},
	{"int8 filter with SDOT, one query", "filterSDOT", "fours1rows", false},
	{"One dot product", "addRowDotsNEON", "loop", false},
	{"Distances to 32 points", "pointsNEON", "column", false},
	{"Density: Gaussians' directions", "gaussiansNEON", "along", false},
	{"Density: round Gaussians", "spheresNEON", "coordinate", false},
	{"Density: mixes of distances", "mixesNEON", "source", false},
	{"Density: squared gaps", "addSquaredGapsNEON", "row", false},
	{"Density: sum of exponentials", "addColumnExpsNEON", "row", false},
	{"Sigmoid", "sigmoidNEON", "loop", false},
	{"Adam", "adamNEON", "loop", false},
	{"Multiply-adds alone", "peakNEON", "round", true},
}

func main() {
	log.SetFlags(0)
	match := flag.String("loops", "", "estimate every inner loop of the functions that match this `regexp`")
	version := flag.String("llvm", string(pinned), "the `suffix` of llvm-mca and llvm-mc")
	flag.Parse()
	loops, err := innerLoops()
	if err == nil {
		loops, err = choose(loops, *match)
	}
	if err == nil {
		err = printTable(llvm(*version), loops)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// choose returns the loops of the functions that match, or with no pattern those of mainRows.
func choose(loops []loop, match string) (chosen []loop, err error) {
	if match != "" {
		pattern, err := regexp.Compile(match)
		if err != nil {
			return nil, err
		}
		return slices.DeleteFunc(loops, func(l loop) bool { return !pattern.MatchString(l.function) }), nil
	}
	for _, r := range mainRows {
		i := slices.IndexFunc(loops, func(l loop) bool { return l.function == r.function && l.label == r.label })
		if i < 0 {
			return nil, fmt.Errorf("%s has no inner loop labelled %s", r.function, r.label)
		}
		l := loops[i]
		l.name = r.name
		chosen = append(chosen, l)
	}
	return chosen, nil
}

func printTable(v llvm, loops []loop) error {
	fmt.Print("| Loop | Multiply-adds | Other arithmetic |")
	for _, c := range cores {
		fmt.Printf(" %s |", c.name)
	}
	fmt.Printf("\n|---|%s\n", strings.Repeat("--:|", 2+len(cores)))
	for _, l := range loops {
		e, err := v.estimate(l)
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %d | %d |", l.name, e.multiplyAdds, e.others)
		for core := range cores {
			fmt.Printf(" %s |", e.cell(core))
		}
		fmt.Println()
	}
	return nil
}
