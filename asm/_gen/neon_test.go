package main

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// TestNEONEncodings assembles the text beside each raw word with LLVM, and
// requires the same bits.
func TestNEONEncodings(t *testing.T) {
	if _, err := exec.LookPath("llvm-mc"); err != nil {
		t.Skip("llvm-mc is not installed")
	}
	listing := string(generate()["z_neon_arm64.s"])
	words := regexp.MustCompile(`WORD \$0x(\w+) // (.*)`).FindAllStringSubmatch(listing, -1)
	if len(words) == 0 || len(words) != strings.Count(listing, "WORD") {
		t.Fatalf("%d of %d words have their text beside them", len(words), strings.Count(listing, "WORD"))
	}
	var text strings.Builder
	for _, word := range words {
		fmt.Fprintln(&text, word[2])
	}
	cmd := exec.Command("llvm-mc", "-triple=aarch64", "-mattr=+dotprod", "-show-encoding")
	cmd.Stdin = strings.NewReader(text.String())
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("llvm-mc: %v\n%s", err, output)
	}
	encodings := regexp.MustCompile(`encoding: \[0x(..),0x(..),0x(..),0x(..)\]`).FindAllStringSubmatch(string(output), -1)
	if len(encodings) != len(words) {
		t.Fatalf("llvm-mc gave %d encodings for %d words", len(encodings), len(words))
	}
	for i, word := range words {
		bytes, _ := hex.DecodeString(strings.Join(encodings[i][1:], ""))
		if want := fmt.Sprintf("%08x", binary.LittleEndian.Uint32(bytes)); word[1] != want {
			t.Errorf("%s is encoded as %s, want %s", word[2], word[1], want)
		}
	}
}
