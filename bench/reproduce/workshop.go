package main

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/pangolin-ml/pangolin/bench/internal/machine"
	"github.com/pangolin-ml/pangolin/internal/atomicfile"
)

// A workshop is a folder that tells which tasks this machine has done, and holds the state of
// the others. Processes share it through locks, which the system drops when their holder dies.
type workshop string

// A task is a subfolder of the workshop, held by this process alone.
type task struct {
	dir  string
	lock *os.File
}

var errClaimed = errors.New("another process is working on it")

func (w workshop) task(name string) *task { return &task{dir: filepath.Join(string(w), name)} }

func (w workshop) claim(name string) (t *task, err error) {
	t = w.task(name)
	if err := os.MkdirAll(t.dir, 0o755); err != nil {
		return nil, err
	}
	if t.lock, err = os.Create(t.dir + ".lock"); err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(t.lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		t.release()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			err = errClaimed
		}
		return nil, err
	}
	return t, nil
}

// await claims a task as soon as it is free.
func (w workshop) await(ctx context.Context, name string) (*task, error) {
	for {
		if t, err := w.claim(name); !errors.Is(err, errClaimed) {
			return t, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func (t *task) release()           { t.lock.Close() }
func (t *task) reset() error       { return os.RemoveAll(t.dir) }
func (t *task) checkpoint() string { return filepath.Join(t.dir, "checkpoint") }
func (t *task) product() string    { return filepath.Join(t.dir, "done") }
func (t *task) timesheet() string  { return filepath.Join(t.dir, "time") }

func (t *task) done() bool {
	_, err := os.Stat(t.product())
	return err == nil
}

// spent returns the processor time that has gone into the task.
func (t *task) spent() (time.Duration, error) {
	text, err := os.ReadFile(t.timesheet())
	if err != nil {
		return 0, err
	}
	return time.ParseDuration(string(text))
}

// perform calls work, and keeps what it returns as the mark that the task is done.
// It saves the clock as it goes, so that a run resumed after a crash reports its whole time.
func (t *task) perform(work func(*clock) ([]byte, error)) (err error) {
	c := &clock{start: machine.ProcessorTime()}
	if _, err := os.Stat(t.checkpoint()); err == nil {
		if c.own, err = t.spent(); err != nil {
			return err
		}
	}
	saveClock := func() error { return writeFile(t.timesheet(), []byte(c.read().String())) }
	if err := saveClock(); err != nil {
		return err
	}
	finished := make(chan struct{})
	go func() {
		for {
			select {
			case <-finished:
				return
			case <-time.After(10 * time.Second):
				saveClock() // the last call reports any lasting failure
			}
		}
	}()
	product, err := work(c)
	finished <- struct{}{}
	if err := errors.Join(err, saveClock()); err != nil {
		return err
	}
	if err := writeFile(t.product(), product); err != nil {
		return err
	}
	return os.RemoveAll(t.checkpoint())
}

func writeFile(path string, content []byte) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}
