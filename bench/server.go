package main

import (
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// servers keeps a peers/serve.py for each platform. Importing PyTorch and its compiler takes
// longer than most lines do, so a server imports them once, and forks a peer for each line.
type servers struct {
	python, dir string
	preload     bool // whether enough lines will run to repay importing everything
	running     map[string]*exec.Cmd
}

func socketPath(dir string, p platform) string { return filepath.Join(dir, p.peers()+".socket") }

// peerEnvironment drops the variables that would pin a peer to slower kernels or
// fewer threads, and stops malloc from returning buffers that it would fault in anew.
func peerEnvironment() []string {
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		family, _, _ := strings.Cut(variable, "_")
		return slices.Contains([]string{"OPENBLAS", "OMP", "MKL", "ATEN", "ONEDNN", "FAISS", "BENCH"}, family)
	})
	return append(env,
		"MALLOC_MMAP_THRESHOLD_=4294967296",
		"MALLOC_TRIM_THRESHOLD_=4294967296",
		"TORCHINDUCTOR_COMPILE_THREADS=1") // no pool of compilers left running beside us
}

// start returns at once. The server imports nothing until a line asks for a peer.
func (s *servers) start(p platform) error {
	if s.running[p.peers()] != nil {
		return nil
	}
	path := socketPath(s.dir, p)
	os.Remove(path) // that of a stopped server, if any
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path})
	if err != nil {
		return err
	}
	listener.SetUnlinkOnClose(false)
	defer listener.Close()
	socket, err := listener.File()
	if err != nil {
		return err
	}
	defer socket.Close()

	cmd := exec.Command(s.python, "-B", "peers/serve.py")
	if s.preload {
		cmd.Args = append(cmd.Args, "preload")
	}
	cmd.Env, cmd.ExtraFiles = append(peerEnvironment(), p.peerEnv...), []*os.File{socket}
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = os.Stderr, os.Stderr, &syscall.SysProcAttr{Setpgid: true}
	_, err = cmd.StdinPipe() // which closes if this process dies, and so ends the server
	if err := errors.Join(err, cmd.Start()); err != nil {
		return err
	}
	if s.running == nil {
		s.running = map[string]*exec.Cmd{}
	}
	s.running[p.peers()] = cmd
	return nil
}

func (s *servers) stop() {
	for _, cmd := range s.running {
		killGroup(cmd)
		cmd.Wait()
	}
	clear(s.running)
}
