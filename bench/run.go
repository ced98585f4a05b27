package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/pangolin-ml/pangolin/asm"
)

// A run is the measuring of one line, in a process of its own.
type run struct {
	quick    bool
	platform platform
	shared   string // a folder that lasts for all the lines
	scratch  string // a folder for the files that both sides of this line read
}

// A notRun error says why a line cannot be measured on this machine.
type notRun string

func (reason notRun) Error() string { return "not run: " + string(reason) }

func scratchFolder(shared string) string { return filepath.Join(shared, "line") }
func resultFile(shared string) string    { return filepath.Join(scratchFolder(shared), "result.json") }

// report measures a line, and leaves its result for the suite.
func (r run) report(l line) error {
	r.platform, r.scratch = l.platform, scratchFolder(r.shared)
	var measured row
	var err error = notRun("this processor has no " + l.platform.tier + " kernels")
	if l.platform.tier == "" || l.platform.tier == asm.Active().String() {
		measured, err = l.measure(r)
	}
	if errors.As(err, new(notRun)) {
		measured = row{notes: []string{err.Error()}}
	} else if err != nil {
		return fmt.Errorf("%s: %w", l.name, err)
	}
	text, err := json.Marshal(measured.result())
	if err != nil {
		return err
	}
	return os.WriteFile(resultFile(r.shared), text, 0o600)
}

func (r run) path(name string) string { return filepath.Join(r.scratch, name) }
