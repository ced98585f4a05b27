package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
)

// A run is a job in progress.
type run struct {
	seed uint64
	// checkpoint is a path at which a long run may keep its state. If the run
	// is stopped, the next attempt gets the same path.
	checkpoint string

	work  workshop
	clock *clock
}

// shared returns what build returns, and calls it only once for all the runs that give
// the same name, in any process. Each of them is charged the time that building took.
// The name must tell apart whatever build depends on, such as a seed.
func (r *run) shared(ctx context.Context, name string, build func(checkpoint string) ([]byte, error)) (product []byte, err error) {
	var t *task
	r.clock.pause(func() {
		if t, err = r.work.await(ctx, filepath.Join("shared", name)); err != nil {
			return
		}
		defer t.release()
		if !t.done() {
			err = t.perform(func(*clock) ([]byte, error) { return build(t.checkpoint()) })
		}
		if err == nil {
			product, err = os.ReadFile(t.product())
		}
	})
	if err != nil {
		return nil, err
	}
	spent, err := t.spent()
	r.clock.charge(spent)
	return product, err
}

// do performs a job and records it, unless it is done or another process has it.
func (p project) do(ctx context.Context, j job, announce func()) error {
	t, err := p.work.claim(j.key)
	if errors.Is(err, errClaimed) {
		return nil
	} else if err != nil {
		return err
	}
	defer t.release()
	if t.done() {
		return nil
	}
	announce()
	return t.perform(func(c *clock) ([]byte, error) {
		found, err := j.measure(ctx, &run{j.seed, t.checkpoint(), p.work, c})
		if err != nil {
			return nil, err
		}
		return nil, p.update(func(all records) { all[j.key] = newRecord(found, c.total()) })
	})
}

// forget drops a job's record and checkpoint, so that it starts afresh.
func (p project) forget(j job) error {
	t, err := p.work.claim(j.key)
	if err != nil {
		return err
	}
	defer t.release()
	return errors.Join(t.reset(), p.update(func(all records) { delete(all, j.key) }))
}
