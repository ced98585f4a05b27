package main

import (
	"fmt"
	"regexp"
	"strings"
)

// An estimate counts a loop's vector arithmetic, and its cycles on each core that can run it.
type estimate struct {
	multiplyAdds, others int
	cycles               []float64
}

// share is the part of a core's peak that the arithmetic takes. Loads and copies count for nothing.
func (e estimate) share(core int) float64 {
	return float64(e.multiplyAdds+e.others) / (e.cycles[core] * float64(cores[core].vectorPipes))
}

// cell is a core's entry in the table.
func (e estimate) cell(core int) string {
	if e.cycles[core] == 0 {
		return "–"
	}
	return fmt.Sprintf("%.3g (%.0f%%)", e.cycles[core], 100*e.share(core))
}

var (
	multiplyAdd = regexp.MustCompile(`^\s*(fmla|sdot|smull2?|smlal2?)\s`)
	onVectors   = regexp.MustCompile(`^\s*\w+\s+v\d+\.`)
	copying     = regexp.MustCompile(`^\s*(movi?|dup)\s`)
)

func (v llvm) estimate(l loop) (e estimate, err error) {
	instructions, err := v.disassemble(l)
	if err != nil {
		return e, err
	}
	for _, text := range instructions {
		if multiplyAdd.MatchString(text) {
			e.multiplyAdds++
		} else if onVectors.MatchString(text) && !copying.MatchString(text) {
			e.others++
		}
	}
	e.cycles = make([]float64, len(cores))
	for i, c := range cores {
		if c.lacksSDOT && strings.Contains(strings.Join(instructions, ""), "sdot") {
			continue
		}
		if e.cycles[i], err = v.cycles(c, instructions); err != nil {
			return e, err
		}
	}
	return e, nil
}
