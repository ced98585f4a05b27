package shipping

import (
	"regexp"
	"strings"
	"testing"
)

// A program can link only what its packages import.
func TestAutoEncodersLinkNoSearchImageOrArchiveCode(t *testing.T) {
	unwanted := regexp.MustCompile(`(?m)^(image|archive|compress|` + regexp.QuoteMeta(module) + `/(knn|plot|io/(dataset|images|npz)))(/.*)?$`)
	packages := shell{dir: root}.run(t, "go", "list", "-deps", "./ae")
	if found := unwanted.FindAllString(packages, -1); found != nil || !strings.Contains(packages, module+"/asm\n") {
		t.Errorf("package ae brings in %v, of\n%s", found, packages)
	}
}
