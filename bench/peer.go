package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A script names a module in peers/ and the arguments of its prepare function.
type script struct {
	module string
	args   args
	env    []string
}

// A peer is a running peers/serve.py. Between its turns the process is stopped,
// so its thread pools may spin as they like without taking a core from us.
type peer struct {
	entry
	process  *exec.Cmd
	requests io.Writer
	replies  *json.Decoder
}

// An entry is what a peer says of itself; see peers/contest.py.
type entry struct {
	Library  string
	Settings []setting
	Check    float64
	Note     string
}

type setting struct {
	Name    string
	Threads int
}

// peerEnvironment drops the variables that would pin a peer to slower kernels or
// fewer threads, and stops malloc from returning buffers that it would fault in anew.
func peerEnvironment() []string {
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		family, _, _ := strings.Cut(variable, "_")
		return slices.Contains([]string{"OPENBLAS", "OMP", "MKL", "ATEN"}, family)
	})
	return append(env,
		"MALLOC_MMAP_THRESHOLD_=4294967296",
		"MALLOC_TRIM_THRESHOLD_=4294967296",
		"TORCHINDUCTOR_COMPILE_THREADS=1") // no pool of compilers left running beside us
}

func (r run) startPeer(s script) (*peer, error) {
	arguments, err := s.args.encode(r.scratch)
	if err != nil {
		return nil, err
	}
	process := exec.Command(r.python, "-B", "peers/serve.py", s.module, string(arguments))
	process.Env = append(peerEnvironment(), s.env...)
	process.Stderr = os.Stderr
	requests, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	replies, err := process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := process.Start(); err != nil {
		return nil, err
	}
	p := &peer{process: process, requests: requests, replies: json.NewDecoder(replies)}
	if err := p.receive(&p.entry); err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

// receive waits for the peer's next reply and then stops the process.
func (p *peer) receive(reply any) error {
	if err := p.replies.Decode(reply); err != nil {
		return fmt.Errorf("reading from the peer: %w", err)
	}
	return p.process.Process.Signal(syscall.SIGSTOP)
}

// runners returns a runner for each of the peer's settings.
func (p *peer) runners() []*runner {
	runners := make([]*runner, len(p.Settings))
	for i := range runners {
		runners[i] = &runner{turn: func(length time.Duration) (rate float64, err error) {
			if err := p.process.Process.Signal(syscall.SIGCONT); err != nil {
				return 0, err
			}
			if _, err := fmt.Fprintln(p.requests, i, length.Seconds()); err != nil {
				return 0, err
			}
			err = p.receive(&rate)
			return rate, err
		}}
	}
	return runners
}

func (p *peer) close() {
	p.process.Process.Kill()
	p.process.Wait()
}
