package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

// A core is a processor as llvm-mca models it.
type core struct {
	name  string
	flags []string
	// units starts the names of the core's own execution units. For a core that it
	// has no model of, LLVM silently takes another's: Cortex-A57's for Cortex-A76.
	units       string
	vectorPipes int
	lacksSDOT   bool
}

var cores = []core{
	{"N1", []string{"-mcpu=neoverse-n1"}, "N1Unit", 2, false},
	{"N1, 4 wide", []string{"-mcpu=neoverse-n1", "-dispatch=4"}, "N1Unit", 2, false},
	{"A53", []string{"-mcpu=cortex-a53"}, "A53Unit", 1, true},
}

// An llvm is the suffix of one version's commands, such as "-22".
type llvm string

// pinned is the version that the published figures come from.
const pinned llvm = "-22"

func (v llvm) run(tool, input string, flags ...string) ([]byte, error) {
	cmd := exec.Command(tool+string(v), append(flags, "-mattr=+dotprod")...)
	cmd.Stdin = strings.NewReader(input)
	output, err := cmd.Output()
	if failure := (*exec.ExitError)(nil); errors.As(err, &failure) {
		return nil, fmt.Errorf("%s: %w\n%s", cmd, err, failure.Stderr)
	}
	return output, err
}

// disassemble returns a loop's instructions.
func (v llvm) disassemble(l loop) ([]string, error) {
	text, err := v.run("llvm-mc", fmt.Sprintf("% #x", l.code), "-triple=aarch64", "-disassemble")
	if err != nil {
		return nil, err
	}
	lines := slices.DeleteFunc(slices.Collect(strings.Lines(string(text))), func(line string) bool { return strings.Contains(line, ".text") })
	if 4*len(lines) != len(l.code) {
		return nil, fmt.Errorf("%s: %d bytes gave %d instructions", l.function, len(l.code), len(lines))
	}
	return lines, nil
}

// cycles returns the time of one pass through a loop on c. A difference leaves out the pipeline's filling.
func (v llvm) cycles(c core, instructions []string) (float64, error) {
	const passes = 120
	first, err := v.simulate(c, instructions, passes)
	if err != nil {
		return 0, err
	}
	both, err := v.simulate(c, instructions, 2*passes)
	return (both - first) / passes, err
}

func (v llvm) simulate(c core, instructions []string, passes int) (cycles float64, err error) {
	flags := append([]string{"-mtriple=aarch64", "-json", fmt.Sprint("-iterations=", passes)}, c.flags...)
	text, err := v.run("llvm-mca", strings.Join(instructions, ""), flags...)
	if err != nil {
		return 0, err
	}
	var report struct {
		CodeRegions [1]struct{ SummaryView struct{ TotalCycles float64 } }
		TargetInfo  struct{ Resources [1]string }
	}
	if err := json.Unmarshal(text, &report); err != nil {
		return 0, err
	}
	if unit := report.TargetInfo.Resources[0]; !strings.HasPrefix(unit, c.units) {
		return 0, fmt.Errorf("llvm-mca%s has no model of %s: it runs the code on %s", v, c.name, unit)
	}
	return report.CodeRegions[0].SummaryView.TotalCycles, nil
}
