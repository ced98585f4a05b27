// Package shipping tests what users receive: the archives, the module as go get
// fetches it, and programs built for other processors. It needs Linux on amd64,
// git, tar and qemu-user, and so stands where the pattern ./... passes over it.
package shipping

import (
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const module = "github.com/pangolin-ml/pangolin"

var (
	root    string // of the module
	scratch string // lasts as long as all the tests
)

func TestMain(m *testing.M) {
	var err error
	if root, err = filepath.Abs("../.."); err != nil {
		log.Fatal(err)
	}
	if scratch, err = os.MkdirTemp("", "pangolin-shipping"); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(scratch)
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A shell runs commands in one folder, with more in their environment.
type shell struct {
	dir string
	env []string
}

// run returns the command's standard output.
func (s shell) run(t *testing.T, command ...string) string {
	t.Helper()
	var stderr strings.Builder
	c := exec.CommandContext(t.Context(), command[0], command[1:]...)
	c.Dir, c.Stderr = s.dir, &stderr
	c.Env = append(c.Environ(), s.env...)
	out, err := c.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", strings.Join(command, " "), err, out, &stderr)
	}
	return string(out)
}

// A processor runs Linux programs of one GOARCH.
type processor struct {
	arch     string
	launcher []string
}

var (
	host       = processor{"amd64", nil}
	processors = []processor{
		host,
		{"arm64", []string{"qemu-aarch64", "-cpu", "cortex-a53"}},
		{"arm", []string{"qemu-arm", "-cpu", "arm1176"}}, // the first Raspberry Pi's
	}
)

func (p processor) buildStripped(t *testing.T, pkg string) (program string) {
	t.Helper()
	program = filepath.Join(t.TempDir(), "program")
	s := shell{root, []string{"CGO_ENABLED=0", "GOARCH=" + p.arch, "GOARM=6"}}
	s.run(t, "go", "build", "-trimpath", "-ldflags=-s -w", "-o", program, pkg)
	return program
}

func (p processor) run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	return shell{dir: dir}.run(t, append(append(p.launcher, program), args...)...)
}
