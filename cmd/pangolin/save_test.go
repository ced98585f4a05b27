//go:build unix

package main

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// A limit on the size of files makes a write fail part of the way through, as a full disk does.
func TestFullDiskLeavesTheOldFiles(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a process, which an emulator cannot")
	}
	self, err := os.Executable()
	must(t, err)
	setUp(t)
	writeFile(t, "old.csv", "precious")
	before := snapshot(t)
	for _, line := range []string{"train knn data.csv -label class -o m", "reconstruct m data.csv -o old.csv", "reconstruct m data.csv -o new.csv"} {
		process := exec.CommandContext(t.Context(), "sh", "-c", `ulimit -f 1 && exec "$0" `+line, self)
		process.Env = append(os.Environ(), asCommand+"=1")
		output, _ := process.CombinedOutput()
		if process.ProcessState.ExitCode() != exitFailure || !strings.Contains(string(output), "file too large") {
			t.Errorf("%s: %v: %s", line, process.ProcessState, output)
		}
		if !slices.Equal(snapshot(t), before) {
			t.Errorf("%s changed the folder", line)
		}
	}
}
