package main

import (
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// TestBF16Encodings assembles the text beside each raw instruction with LLVM, and requires the same bytes.
func TestBF16Encodings(t *testing.T) {
	if _, err := exec.LookPath("llvm-mc"); err != nil {
		t.Skip("llvm-mc is not installed")
	}
	listing, _ := bf16Files()
	raw := regexp.MustCompile(`LONG \$0x(\w+); WORD \$0x(\w+) // (.*)`).FindAllStringSubmatch(string(listing), -1)
	var text strings.Builder
	for _, instruction := range raw {
		fmt.Fprintln(&text, instruction[3])
	}
	cmd := exec.Command("llvm-mc", "-triple=x86_64", "-x86-asm-syntax=intel", "-show-encoding")
	cmd.Stdin = strings.NewReader(text.String())
	output, err := cmd.CombinedOutput()
	encodings := regexp.MustCompile(`encoding: \[0x(..),0x(..),0x(..),0x(..),0x(..),0x(..)\]`).FindAllStringSubmatch(string(output), -1)
	if err != nil || len(raw) == 0 || len(encodings) != len(raw) {
		t.Fatalf("llvm-mc gave %d encodings for %d instructions: %v", len(encodings), len(raw), err)
	}
	for i, e := range encodings {
		if got, want := raw[i][2]+raw[i][1], e[6]+e[5]+e[4]+e[3]+e[2]+e[1]; got != want {
			t.Errorf("%s is encoded as %s, want %s", raw[i][3], got, want)
		}
	}
}
