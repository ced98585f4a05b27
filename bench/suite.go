package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/pangolin-ml/pangolin/bench/internal/markdown"
)

// A suite measures lines one after another. Each has a process of its own, because the kernel
// tier is fixed at start-up, and so that none inherits another's heap or is lost in its crash.
type suite struct {
	python, pattern string
	quick, resume   bool
	page, journal   string
	dir             string

	servers servers
}

// lineLimit ends a line that hangs. It leaves time for PyTorch to compile with an empty cache.
const lineLimit = 4 * time.Minute

func (s *suite) measure(ctx context.Context, selected []line) (err error) {
	if s.resume && s.quick {
		return errors.New("a quick run cannot be part of a whole one")
	}
	whole, log := s.resume || s.pattern == "" && !s.quick, newJournal()
	if s.resume {
		if log, err = readJournal(s.journal); err != nil {
			return err
		}
		if s.pattern == "" {
			selected = slices.DeleteFunc(selected, func(l line) bool { return log.has(l.name) })
		}
	}
	if s.dir, err = os.MkdirTemp("", "pangolin-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(s.dir)
	s.servers = servers{python: s.python, dir: s.dir, preload: len(selected) > 3}
	defer s.servers.stop()

	fmt.Printf("%s\n", log.Machine)
	if s.quick {
		fmt.Println("This quick run cuts corners, torch.compile among them, so its ratios can flatter us.")
	}
	fmt.Print("\n", markdown.Head(slices.Concat(headings, []string{"Took"})...))
	var failed []string
	for _, l := range selected {
		start := time.Now()
		found, err := s.measureLine(ctx, l)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			found, failed = failure(err), append(failed, l.name)
			s.servers.stop() // with any peer that the line left behind
		}
		found.Seconds = time.Since(start).Seconds()
		fmt.Print(markdown.Row(append(found.cells(l.name), fmt.Sprintf("%.1f s", found.Seconds))...))
		if log.Results[l.name] = found; whole {
			if err := log.save(s.journal); err != nil {
				return err
			}
		}
	}
	if whole {
		err = writePage(s.page, sections(), log)
	}
	if failed != nil {
		err = errors.Join(err, fmt.Errorf("these lines failed: %s", strings.Join(failed, ", ")))
	}
	return err
}

func (s *suite) measureLine(ctx context.Context, l line) (found result, err error) {
	program, err := s.program(l.platform)
	if err != nil {
		return found, err
	}
	if err := errors.Join(os.Mkdir(scratchFolder(s.dir), 0o700), s.servers.start(l.platform)); err != nil {
		return found, err
	}
	defer os.RemoveAll(scratchFolder(s.dir))

	ctx, cancel := context.WithTimeout(ctx, lineLimit)
	defer cancel()
	var complaints bytes.Buffer
	cmd := exec.CommandContext(ctx, program, "-child", l.name, "-dir", s.dir, "-quick="+strconv.FormatBool(s.quick))
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), l.platform.env...), os.Stderr, io.MultiWriter(os.Stderr, &complaints)
	cmd.SysProcAttr, cmd.Cancel = &syscall.SysProcAttr{Setpgid: true}, func() error { return killGroup(cmd) }
	if err := cmd.Run(); err != nil {
		first, _, _ := strings.Cut(complaints.String(), "\n")
		return found, fmt.Errorf("%w: %s", cmp.Or(ctx.Err(), err), strings.TrimPrefix(first, "bench: "+l.name+": "))
	}
	text, err := os.ReadFile(resultFile(s.dir))
	if err != nil {
		return found, err
	}
	return found, json.Unmarshal(text, &found)
}

// killGroup ends a command that leads a process group, and all that it started.
func killGroup(cmd *exec.Cmd) error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }

// program returns the build of bench that a platform needs.
func (s *suite) program(p platform) (string, error) {
	if p.tags == "" {
		return os.Executable()
	}
	path := filepath.Join(s.dir, "bench-"+p.suffix)
	return path, buildOnce(path, p.buildEnv, "-tags", p.tags, ".")
}
