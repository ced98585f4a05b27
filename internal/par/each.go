package par

import (
	"context"
	"sync"
	"sync/atomic"
)

// Each runs tasks 0 to tasks−1 on at most the given number of workers, where 0
// means GOMAXPROCS. It starts no task after ctx ends or one fails, and returns
// the error of the lowest task that failed. Unlike a Team it allocates, but it
// soon sleeps while it waits, so it suits long tasks.
func Each(ctx context.Context, workers, tasks int, do func(task, worker int) error) error {
	var (
		next     atomic.Int64
		working  atomic.Int64
		group    sync.WaitGroup
		lock     sync.Mutex
		failure  error
		failedAt = tasks
	)
	work := func(worker int) {
		defer group.Done()
		defer working.Add(-1)
		for task := int(next.Add(1) - 1); task < tasks; task = int(next.Add(1) - 1) {
			err := ctx.Err()
			if err == nil {
				err = do(task, worker)
			}
			if err != nil {
				next.Store(int64(tasks))
				lock.Lock()
				if task < failedAt {
					failure, failedAt = err, task
				}
				lock.Unlock()
			}
		}
	}
	workers = max(1, min(Workers(workers), tasks))
	group.Add(workers)
	working.Store(int64(workers))
	for worker := 1; worker < workers; worker++ {
		go work(worker)
	}
	if workers > 1 {
		var n nudger
		n.nudge()
	}
	work(0)
	await(&working, briefly)
	group.Wait()
	return failure
}

// Split cuts n items into parts of nearly equal size, and returns the bounds of one.
func Split(n, parts, part int) (lo, hi int) {
	size, extra := n/parts, n%parts
	return part*size + min(part, extra), (part+1)*size + min(part+1, extra)
}
