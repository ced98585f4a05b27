package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/bench/internal/machine"
	"github.com/pangolin-ml/pangolin/internal/atomicfile"
)

// A journal holds a run's results. It is saved after each line, so that a run that stops can go on.
type journal struct {
	Machine string
	Results map[string]result
}

func newJournal() journal {
	return journal{
		Machine: fmt.Sprintf("%s, %d cores, %s kernels, %s/%s, %s", machine.Processor(), runtime.NumCPU(), asm.Active(), runtime.GOOS, runtime.GOARCH, runtime.Version()),
		Results: map[string]result{},
	}
}

func readJournal(path string) (journal, error) {
	j := newJournal()
	here := j.Machine
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &j)
	}
	if err == nil && j.Machine != here {
		err = fmt.Errorf("the last run was on %s, and this is %s", j.Machine, here)
	}
	return j, err
}

func (j journal) has(line string) bool {
	found, ok := j.Results[line]
	return ok && !found.Failed
}

func (j journal) save(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return atomicfile.Write(path, func(w io.Writer) error { return json.NewEncoder(w).Encode(j) })
}
