//go:build unix

package main

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// asCommand, when set in the environment, makes the test binary act as the command.
const asCommand = "PANGOLIN_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	m.Run()
}

func TestNewProcessAgreesAndStopsOnCtrlC(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a process, which an emulator cannot")
	}
	setUp(t)
	succeed(t, "train mparzen data.csv -label class -k 4 -dim 1 -sigma 0.1 -o bayes")
	succeed(t, "train detector data.csv -drop class -window 3 -o detector")
	for _, query := range []string{"reconstruct m", "density bayes", "classify bayes", "score detector"} {
		streamThroughNewProcess(t, query)
	}
}

func streamThroughNewProcess(t *testing.T, query string) {
	self, err := os.Executable()
	must(t, err)
	process := exec.CommandContext(t.Context(), self, strings.Fields(query+" -")...)
	var stderr strings.Builder
	process.Env, process.Stderr = append(os.Environ(), asCommand+"=1"), &stderr
	stdin, err := process.StdinPipe()
	must(t, err)
	stdout, err := process.StdoutPipe()
	must(t, err)
	must(t, process.Start())

	_, err = io.WriteString(stdin, readFile(t, "data.csv"))
	must(t, err)
	lines := bufio.NewReader(stdout)
	for want := range strings.Lines(succeed(t, query+" data.csv")) {
		if got, err := lines.ReadString('\n'); got != want {
			t.Fatalf("got %q, error %v, want %q", got, err, want)
		}
	}

	must(t, process.Process.Signal(os.Interrupt)) // while it waits for more input
	if err := process.Wait(); process.ProcessState.ExitCode() != exitFailure || stderr.String() != "pangolin: interrupted\n" {
		t.Errorf("ended with %v, saying %q", err, stderr.String())
	}
}
