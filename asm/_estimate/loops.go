package main

import (
	"encoding/hex"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
)

// A loop is a stretch of machine code whose only branch is the last instruction, back to the first.
type loop struct {
	name, function, label string
	code                  []byte
}

// The lines of the Go assembler's listing: a function, where an instruction came from, and bytes.
var (
	functionLine = regexp.MustCompile(`^\S+\.(\w+) STEXT`)
	sourceLine   = regexp.MustCompile(`^\t0x\w+ (\d+) \((.*\.s):(\d+)\)\t(\w+)\t?(.*)`)
	bytesLine    = regexp.MustCompile(`^\t0x\w+((?: [0-9a-f]{2})+)  `)
	branch       = regexp.MustCompile(`^(JMP|B(EQ|NE|LT|LE|GT|GE)|[CT]BN?Z)$`)
)

// innerLoops assembles package asm for arm64, so that the estimates are of the code that runs.
func innerLoops() ([]loop, error) {
	cmd := exec.Command("go", "build", "-asmflags=-S", "github.com/pangolin-ml/pangolin/asm")
	cmd.Env = append(os.Environ(), "GOOS=linux", "GOARCH=arm64")
	listing, err := cmd.CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("go build: %w\n%s", err, listing)
	}
	type span struct {
		function, file   string
		line, start, end int
	}
	var (
		spans      []span
		function   string
		code       = map[string][]byte{}
		lineAt     = map[int]int{}
		lastBranch int
	)
	for text := range strings.Lines(string(listing)) {
		if m := functionLine.FindStringSubmatch(text); m != nil {
			function, lastBranch = m[1], -1
		} else if m := bytesLine.FindStringSubmatch(text); m != nil {
			bytes, _ := hex.DecodeString(strings.ReplaceAll(m[1], " ", ""))
			code[function] = append(code[function], bytes...)
		} else if m := sourceLine.FindStringSubmatch(text); m != nil {
			address, _ := strconv.Atoi(m[1])
			lineAt[address], _ = strconv.Atoi(m[3])
			if !branch.MatchString(m[4]) {
				continue
			}
			target, _ := strconv.Atoi(m[5][strings.LastIndex(m[5], " ")+1:])
			if lastBranch < target && target < address {
				spans = append(spans, span{function, m[2], lineAt[target], target, address + 4})
			}
			lastBranch = address
		}
	}
	var loops []loop
	for _, s := range spans {
		source, err := os.ReadFile(s.file)
		if err != nil {
			return nil, err
		}
		label := strings.TrimRight(strings.Split(string(source), "\n")[s.line-2], "0123456789:")
		loops = append(loops, loop{s.function + " " + label, s.function, label, code[s.function][s.start:s.end]})
	}
	return loops, nil
}
