package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/pangolin-ml/pangolin/internal/atomicfile"
)

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// checkOverwrite refuses to let an output replace one of the inputs.
func checkOverwrite(output string, inputs ...string) error {
	out, err := os.Stat(output)
	if err != nil || !out.Mode().IsRegular() {
		return nil
	}
	for _, path := range inputs {
		if in, err := os.Stat(path); err == nil && os.SameFile(in, out) {
			return usagef("writing %s would replace the input %s", output, path)
		}
	}
	return nil
}

// checkWritable finds out now, not after a long run, if path cannot be written.
func checkWritable(path string) error {
	if info, err := os.Stat(path); err == nil && info.Mode()&os.ModeNamedPipe != 0 {
		return nil // opening a pipe would end it for its reader
	}
	errTrial := errors.New("only a trial")
	if err := atomicfile.Write(path, func(io.Writer) error { return errTrial }); !errors.Is(err, errTrial) {
		return fmt.Errorf("cannot write the result: %w", err)
	}
	return nil
}

// checkModelPath checks the value of -o, given the files that the model is made from.
func checkModelPath(path string, inputs ...string) error {
	if path == "" || path == "-" {
		return usagef("-o must name a file for the model")
	}
	return cmp.Or(checkOverwrite(path, inputs...), checkWritable(path))
}
