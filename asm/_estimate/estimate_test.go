package main

import (
	"os/exec"
	"testing"
)

func needLLVM(t *testing.T) {
	if _, err := exec.LookPath("llvm-mca" + string(pinned)); err != nil {
		t.Skip(err)
	}
}

func TestFullLoopsReachFourFifthsOfThePeak(t *testing.T) {
	needLLVM(t)
	loops, err := innerLoops()
	if err == nil {
		loops, err = choose(loops, "")
	}
	if err != nil {
		t.Fatal(err)
	}
	for i, l := range loops {
		if !mainRows[i].full {
			continue
		}
		e, err := pinned.estimate(l)
		if err != nil {
			t.Fatal(err)
		}
		if share := e.share(0); e.others > 0 || share < 0.8 || share > 1 {
			t.Errorf("%s: %s on %s, with %d other instructions", l.name, e.cell(0), cores[0].name, e.others)
		}
	}
}

func TestABorrowedModelIsRefused(t *testing.T) {
	needLLVM(t)
	a76 := core{name: "A76", flags: []string{"-mcpu=cortex-a76"}, units: "A76"}
	if _, err := pinned.cycles(a76, []string{"nop\n"}); err == nil {
		t.Error("LLVM has a model of Cortex-A76, which belongs in the table")
	}
}
