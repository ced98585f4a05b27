package atomicfile_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pangolin-ml/pangolin/internal/atomicfile"
)

// stallingPath, when set in the environment, makes the test binary start to
// replace that file, say so, and wait to be killed.
const stallingPath = "PANGOLIN_TEST_STALL"

func TestMain(m *testing.M) {
	if path := os.Getenv(stallingPath); path != "" {
		fmt.Println(atomicfile.Write(path, func(w io.Writer) error {
			fmt.Println(text(strings.Repeat("new", 1<<16))(w))
			_, err := os.Stdin.Read(make([]byte, 1))
			return err
		}))
		return
	}
	m.Run()
}

func TestKillKeepsTheOldFile(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a process, which an emulator cannot")
	}
	path := filepath.Join(t.TempDir(), "model")
	must(t, atomicfile.Write(path, text("old")))
	self, err := os.Executable()
	must(t, err)
	process := exec.CommandContext(t.Context(), self)
	process.Env = append(os.Environ(), stallingPath+"="+path)
	_, err = process.StdinPipe()
	must(t, err)
	stdout, err := process.StdoutPipe()
	must(t, err)
	must(t, process.Start())
	if said, err := bufio.NewReader(stdout).ReadString('\n'); said != "<nil>\n" {
		t.Fatalf("the writer said %q, %v", said, err)
	}
	must(t, process.Process.Kill())
	if process.Wait() == nil {
		t.Fatal("the writer finished")
	}

	unfinished, _ := filepath.Glob(filepath.Join(filepath.Dir(path), ".pangolin-*.tmp"))
	if len(unfinished) != 1 {
		t.Fatalf("the unfinished files are %q", unfinished)
	}
	must(t, os.Remove(unfinished[0]))
	wantOnly(t, path, "old")
}
