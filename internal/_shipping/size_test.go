package shipping

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// The growth includes the example's model, and its code to read lines of numbers.
func TestAnEmbeddedDetectorAddsUnderOneAndAHalfMegabytes(t *testing.T) {
	size := func(program string) int64 {
		info, err := os.Stat(program)
		must(t, err)
		return info.Size()
	}
	for _, p := range processors {
		empty, embedding := p.buildStripped(t, "./internal/_shipping/testdata/empty"), p.buildStripped(t, "./examples/embed")
		growth := size(embedding) - size(empty)
		if t.Logf("%s: %d bytes, which is %d more than an empty program", p.arch, size(embedding), growth); growth >= 1_500_000 {
			t.Fail()
		}
		command := append(p.launcher, embedding)
		c := exec.CommandContext(t.Context(), command[0], command[1:]...)
		c.Stdin = strings.NewReader("1500 45 3.83 12 51.2\n")
		if out, err := c.CombinedOutput(); err != nil || !strings.Contains(string(out), "anomaly: current") {
			t.Errorf("on %s the example prints %q, with error %v", p.arch, out, err)
		}
	}
}

// A program can link only what its packages import.
func TestAutoEncodersLinkNoSearchImageOrArchiveCode(t *testing.T) {
	unwanted := regexp.MustCompile(`(?m)^(image|archive|compress|` + regexp.QuoteMeta(module) + `/(knn|plot|io/(dataset|images|npz)))(/.*)?$`)
	packages := shell{dir: root}.run(t, "go", "list", "-deps", "./ae")
	if found := unwanted.FindAllString(packages, -1); found != nil || !strings.Contains(packages, module+"/asm\n") {
		t.Errorf("package ae brings in %v, of\n%s", found, packages)
	}
}
