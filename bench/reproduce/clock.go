package main

import (
	"sync"
	"time"

	"github.com/pangolin-ml/pangolin/bench/internal/machine"
)

// A clock counts processor time, over all threads. Unlike the time on the
// wall, that changes little with the number of workers or the machine's load.
type clock struct {
	sync.Mutex
	start   time.Duration // the process's time, at the last reading or restart
	own     time.Duration
	charged time.Duration // for shared work
	paused  bool
}

// read returns the time of the task's own work, in this attempt and earlier ones.
func (c *clock) read() time.Duration {
	c.Lock()
	defer c.Unlock()
	now := machine.ProcessorTime()
	if !c.paused {
		c.own += now - c.start
	}
	c.start = now
	return c.own
}

func (c *clock) total() time.Duration { return c.read() + c.charged }

func (c *clock) charge(d time.Duration) { c.charged += d }

// pause leaves the time that f takes uncounted.
func (c *clock) pause(f func()) {
	set := func(paused bool) {
		c.read()
		c.Lock()
		defer c.Unlock()
		c.paused = paused
	}
	set(true)
	defer set(false)
	f()
}
