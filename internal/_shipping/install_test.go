package shipping

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// outsider returns a shell in an empty folder, for which the module's address leads to this
// repository's last commit. It has a module cache of its own, and can reach no network.
func outsider(t *testing.T) shell {
	dir := t.TempDir()
	config := filepath.Join(dir, "gitconfig")
	must(t, os.WriteFile(config, fmt.Appendf(nil, "[url %q]\n\tinsteadOf = https://%s\n", "file://"+root, module), 0o666))
	inside := shell{dir: root}
	inside.run(t, "go", "mod", "download")
	downloads := filepath.Join(strings.TrimSpace(inside.run(t, "go", "env", "GOMODCACHE")), "cache", "download")
	return shell{dir, []string{
		"GIT_CONFIG_GLOBAL=" + config, "GIT_ALLOW_PROTOCOL=file",
		"GONOPROXY=" + module, "GOPROXY=file://" + downloads, "GOSUMDB=off",
		"GOMODCACHE=" + filepath.Join(scratch, "modules"), "GOBIN=" + dir,
		"GOFLAGS=-modcacherw -trimpath", "CGO_ENABLED=0",
	}}
}

func TestInstalledCommandRunsTheDemo(t *testing.T) {
	s := outsider(t)
	s.run(t, "go", "install", module+"/cmd/pangolin@latest")
	if info := s.run(t, "./pangolin", "info"); !strings.HasPrefix(strings.Fields(info)[1], "v") {
		t.Errorf("the command does not know its version:\n%s", info)
	}
	t.Log(s.run(t, "./pangolin", "demo"))
	if pictures, err := filepath.Glob(filepath.Join(s.dir, "pangolin-demo", "*.png")); len(pictures) == 0 {
		t.Errorf("the demo wrote no picture: %v", err)
	}
}

func TestGoGet(t *testing.T) {
	s := outsider(t)
	must(t, os.CopyFS(s.dir, os.DirFS("testdata/ae")))
	s.run(t, "go", "mod", "init", "example.com/user")
	s.run(t, "go", "get", module+"@latest")
	if out := s.run(t, "go", "run", "."); out != "2 columns\n" {
		t.Errorf("the program prints %q", out)
	}
	want := "example.com/user\n" + module + "\ngolang.org/x/sys\n"
	if got := s.run(t, "go", "list", "-m", "-f", "{{.Path}}", "all"); got != want {
		t.Errorf("the user's modules are\n%s", got)
	}
}
