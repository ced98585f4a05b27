package shipping

import (
	"archive/zip"
	"debug/buildinfo"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
)

var packing sync.Once

// archives returns a folder with what make dist builds, both packed and unpacked.
func archives(t *testing.T) string {
	dir := filepath.Join(scratch, "dist")
	packing.Do(func() {
		for _, archive := range strings.Fields(shell{dir: root}.run(t, "go", "run", "./internal/_dist", dir)) {
			if strings.HasSuffix(archive, ".tar.gz") {
				shell{dir: dir}.run(t, "tar", "-xzf", archive)
				continue
			}
			z, err := zip.OpenReader(archive)
			must(t, err)
			defer z.Close()
			must(t, os.CopyFS(dir, z))
		}
	})
	return dir
}

// shipped returns the path of the command in one platform's archive.
func shipped(t *testing.T, goos, goarch string) string {
	t.Helper()
	found, err := filepath.Glob(filepath.Join(archives(t), "pangolin_*_"+goos+"_"+goarch, "pangolin*"))
	if len(found) != 1 {
		t.Fatalf("the commands for %s/%s are %v, %v", goos, goarch, found, err)
	}
	return found[0]
}

func TestArchives(t *testing.T) {
	platforms := []string{"linux/amd64", "linux/arm64", "linux/arm", "darwin/amd64", "darwin/arm64", "windows/amd64"}
	if verdicts := (shell{dir: archives(t)}).run(t, "sha256sum", "--check", "--strict", "SHA256SUMS"); strings.Count(verdicts, "\n") != len(platforms) {
		t.Errorf("the checksums cover\n%s", verdicts)
	}
	for _, platform := range platforms {
		goos, goarch, _ := strings.Cut(platform, "/")
		command := shipped(t, goos, goarch)
		info, err := buildinfo.ReadFile(command)
		must(t, err)
		for key, value := range map[string]string{"GOOS": goos, "GOARCH": goarch, "CGO_ENABLED": "0"} {
			if !slices.Contains(info.Settings, debug.BuildSetting{Key: key, Value: value}) {
				t.Errorf("%s was built with %v", platform, info.Settings)
			}
		}
		for _, name := range []string{"LICENSE", "LICENSE-Go"} {
			if text, err := os.ReadFile(filepath.Join(filepath.Dir(command), name)); !strings.Contains(string(text), "Copyright") {
				t.Errorf("%s has no %s: %v", platform, name, err)
			}
		}
	}
}
