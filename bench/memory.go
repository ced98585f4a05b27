package main

import (
	"cmp"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/pangolin-ml/pangolin/internal/atomicfile"
	"github.com/pangolin-ml/pangolin/io/npy"
)

// trainingMemory measures the command as a user would first run it.
func trainingMemory(limitMB float64) line {
	return line{name: "memory/train/cae/mnist", measure: func(r run) (row, error) {
		images, err := mnistPath()
		if err != nil {
			return row{}, err
		}
		arguments, note := []string{"train", "cae", images, "-o", "model"}, "default settings"
		if r.quick {
			arguments, note = append(arguments, "-epochs", "1"), "one pass"
		}
		peak, err := r.peakMegabytes(arguments...)
		return row{
			ours:   figure(peak) + " MB",
			target: verdict(fmt.Sprintf("<%g MB", limitMB), peak < limitMB),
			notes:  []string{"peak resident memory of the command, " + note},
		}, err
	}}
}

// tangentsMemory checks that the command streams: many rows take the memory of few.
func tangentsMemory(few, many int, limit float64) line {
	return line{name: "memory/tangents/mnist", measure: func(r run) (row, error) {
		x, err := mnistRows(many, 28*28)
		if err != nil {
			return row{}, err
		}
		save := func(name string, rows int) error {
			return atomicfile.Write(filepath.Join(r.scratch, name), func(w io.Writer) error { return npy.Write(w, x.Slice(0, rows)) })
		}
		if err := cmp.Or(save("few.npy", few), save("many.npy", many)); err != nil {
			return row{}, err
		}
		_, trainErr := r.peakMegabytes("train", "cae", "many.npy", "-shape", "28x28", "-hidden", "1000,1000", "-epochs", "3", "-o", "model")
		small, fewErr := r.peakMegabytes("tangents", "model", "few.npy", "-dim", "15", "-o", "tangents.npy")
		large, manyErr := r.peakMegabytes("tangents", "model", "many.npy", "-dim", "15", "-o", "tangents.npy")
		return row{
			ours:   figure(large) + " MB",
			ratio:  figure(large/small) + "×",
			target: verdict(fmt.Sprintf("<%g×", limit), large/small < limit),
			notes:  []string{fmt.Sprintf("peak resident memory of the command for %d rows, against %s MB for %d", many, figure(small), few)},
		}, cmp.Or(trainErr, fewErr, manyErr)
	}}
}

// peakMegabytes runs the pangolin command in the scratch folder and returns its
// peak resident memory. Linux starts that figure at the parent's own peak, so a
// line that calls this must itself stay small.
func (r run) peakMegabytes(arguments ...string) (float64, error) {
	program := filepath.Join(r.scratch, "pangolin")
	build := exec.Command("go", "build", "-o", program, "github.com/pangolin-ml/pangolin/cmd/pangolin")
	command := exec.Command(program, arguments...)
	command.Dir = r.scratch
	for _, cmd := range []*exec.Cmd{build, command} {
		if output, err := cmd.CombinedOutput(); err != nil {
			return 0, fmt.Errorf("%v: %w\n%s", cmd, err, output)
		}
	}
	peak := float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS != "darwin" { // which alone counts in bytes
		peak *= 1024
	}
	return peak / 1e6, nil
}
