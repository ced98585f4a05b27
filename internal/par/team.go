// Package par shares work among goroutines without allocating.
package par

import (
	"math"
	"runtime"
	"sync"
	"sync/atomic"
)

// Workers resolves a Workers setting: 0 means GOMAXPROCS.
func Workers(setting int) int {
	if setting > 0 {
		return setting
	}
	return runtime.GOMAXPROCS(0)
}

// A Job is a numbered set of tasks that may run in any order. No two tasks run
// at once with the same worker number, so it can index scratch memory.
type Job interface {
	Do(task, worker int)
}

// A Team runs jobs on the calling goroutine and on helpers. Waking a thread
// takes as long as a small job does, so helpers wait a moment for the next job
// before they exit. The zero Team is ready, and serves one caller at a time.
type Team struct {
	job     Job
	tasks   int
	workers int
	helpers []*helper
	nudger  nudger

	unclaimed, unfinished atomic.Int64
	goroutines            atomic.Int64
	released              atomic.Bool
}

type helper struct {
	running atomic.Bool
	run     func() // made once, since a go statement with arguments allocates
}

const (
	// A waiting goroutine yields after this many looks, so as not to starve the host program.
	looksPerYield = 2000
	// A helper exits after this many yields without work, which take a millisecond or two.
	idleYields = 200
	// The limits of await. A brief wait is about as long as it takes to sleep and be woken.
	briefly, forever = 50 * looksPerYield, math.MaxInt64
)

// Run does tasks 0 to tasks−1 of job with at most the given number of workers.
// The caller must call Release after its last job.
func (t *Team) Run(workers, tasks int, job Job) {
	if workers <= 1 || tasks <= 1 {
		for task := range tasks {
			job.Do(task, 0)
		}
		return
	}
	if workers < t.workers {
		t.Release()
	}
	t.job, t.tasks, t.workers = job, tasks, workers
	t.unfinished.Store(int64(tasks))
	t.unclaimed.Store(int64(tasks))
	t.startHelpers(min(workers, tasks) - 1)
	t.work(0)
	await(&t.unfinished, forever)
}

// Release ends the helpers and waits for them.
func (t *Team) Release() {
	if t.workers == 0 {
		return
	}
	t.released.Store(true)
	await(&t.goroutines, forever)
	// A helper's thread now looks for work. If the next Run came before it gave up, it would sleep; see nudger.
	for range looksPerYield {
		t.goroutines.Load()
	}
	t.released.Store(false)
	t.job, t.workers = nil, 0
}

func (t *Team) startHelpers(count int) {
	for len(t.helpers) < count {
		h, worker := new(helper), len(t.helpers)+1
		h.run = func() { t.help(h, worker) }
		t.helpers = append(t.helpers, h)
	}
	started := false
	for _, h := range t.helpers[:count] {
		if !h.running.Swap(true) {
			t.goroutines.Add(1)
			go h.run()
			started = true
		}
	}
	if started {
		t.nudger.nudge()
	}
}

// The scheduler holds the newest goroutine back for this thread, and an idle thread that
// sees it there sleeps for some 60 µs. A nudger displaces it with one that ends at once.
type nudger struct {
	group sync.WaitGroup
	done  func()
}

func (n *nudger) nudge() {
	if n.done == nil {
		n.done = n.group.Done
	}
	n.group.Add(1)
	go n.done()
	n.group.Wait()
}

func (t *Team) help(h *helper, worker int) {
	for idle := 0; idle < idleYields*looksPerYield && !t.released.Load(); idle++ {
		if t.unclaimed.Load() > 0 {
			t.work(worker)
			idle = 0
		} else if idle%looksPerYield == looksPerYield-1 {
			runtime.Gosched()
		}
	}
	h.running.Store(false)
	t.goroutines.Add(-1)
}

// work claims tasks until none is left. It reads the job only after a claim,
// which keeps Run from returning, and so from replacing the job.
func (t *Team) work(worker int) {
	for left := t.unclaimed.Load(); left > 0; left = t.unclaimed.Load() {
		if t.unclaimed.CompareAndSwap(left, left-1) {
			t.job.Do(t.tasks-int(left), worker)
			t.unfinished.Add(-1)
		}
	}
}

// await waits for count to reach zero, or gives up after so many looks.
func await(count *atomic.Int64, limit int64) {
	for looks := int64(1); count.Load() > 0 && looks < limit; looks++ {
		if looks%looksPerYield == 0 {
			runtime.Gosched()
		}
	}
}
