package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/pangolin-ml/pangolin/internal/atomicfile"
	"github.com/pangolin-ml/pangolin/io/npy"
	"github.com/pangolin-ml/pangolin/mat"
)

func finish(cmd *exec.Cmd) error {
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%v: %w\n%s", cmd, err, output)
	}
	return nil
}

// buildOnce runs "go build", unless an earlier line has made the program.
func buildOnce(program string, env []string, arguments ...string) error {
	if _, err := os.Stat(program); err == nil {
		return nil
	}
	build := exec.Command("go", append([]string{"build", "-o", program}, arguments...)...)
	build.Env = append(os.Environ(), env...)
	return finish(build)
}

// pangolin runs the command in the scratch folder. The first call of a run builds it.
func (r run) pangolin(arguments ...string) error {
	_, err := r.peakMegabytes(arguments...)
	return err
}

// peakMegabytes is pangolin, and returns the command's peak resident memory. Linux starts
// that figure at the parent's own peak, so a line that reports it must itself stay small.
func (r run) peakMegabytes(arguments ...string) (float64, error) {
	command := exec.Command(r.program(), arguments...)
	command.Dir = r.scratch
	if err := cmp.Or(r.buildProgram(), finish(command)); err != nil {
		return 0, err
	}
	peak := float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS != "darwin" { // which alone counts in bytes
		peak *= 1024
	}
	return peak / 1e6, nil
}

func (r run) program() string { return filepath.Join(r.shared, "pangolin") }

func (r run) buildProgram() error {
	return buildOnce(r.program(), nil, "github.com/pangolin-ml/pangolin/cmd/pangolin")
}

// saveRows writes an NPY file in the scratch folder.
func (r run) saveRows(name string, x mat.Matrix) error {
	return atomicfile.Write(r.path(name), func(w io.Writer) error { return npy.Write(w, x) })
}
