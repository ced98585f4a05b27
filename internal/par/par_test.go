package par

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"time"
)

type countingJob struct {
	done []int
	busy []atomic.Bool
	t    *testing.T
}

func (j *countingJob) Do(task, worker int) {
	if j.busy[worker].Swap(true) {
		j.t.Errorf("worker %d runs two tasks at once", worker)
	}
	j.done[task]++
	j.busy[worker].Store(false)
}

func TestTeamRunsEachTaskOnce(t *testing.T) {
	var team Team
	rng := rand.New(rand.NewPCG(1, 2))
	for round := range 1000 {
		workers, tasks := 1+rng.IntN(8), rng.IntN(40)
		job := &countingJob{make([]int, tasks), make([]atomic.Bool, workers), t}
		team.Run(workers, tasks, job)
		for task, count := range job.done {
			if count != 1 {
				t.Fatalf("round %d: task %d ran %d times", round, task, count)
			}
		}
	}
	team.Release()
	if n := team.goroutines.Load(); n != 0 {
		t.Errorf("%d goroutines outlive Release", n)
	}
}

func TestIdleHelpersExit(t *testing.T) {
	var team Team
	team.Run(4, 4, &countingJob{make([]int, 4), make([]atomic.Bool, 4), t})
	for deadline := time.Now().Add(time.Minute); team.goroutines.Load() > 0; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("helpers still wait")
		}
	}
}

func TestEachReportsTheLowestFailure(t *testing.T) {
	for range 100 {
		err := Each(t.Context(), 8, 100, func(task, _ int) error {
			if task < 17 {
				return nil
			}
			return fmt.Errorf("task %d", task)
		})
		if err == nil || err.Error() != "task 17" {
			t.Fatalf("got %v", err)
		}
	}
}

func TestEachStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	var ran atomic.Int64
	err := Each(ctx, 2, 1000, func(int, int) error {
		cancel()
		ran.Add(1)
		return nil
	})
	if !errors.Is(err, context.Canceled) || ran.Load() > 2 {
		t.Errorf("%d tasks ran, with error %v", ran.Load(), err)
	}
}

func TestSplitCoversEverythingEvenly(t *testing.T) {
	for n := range 30 {
		for parts := 1; parts < 10; parts++ {
			end := 0
			for part := range parts {
				lo, hi := Split(n, parts, part)
				if lo != end || hi-lo < n/parts || hi-lo > n/parts+1 {
					t.Fatalf("part %d of %d of %d is [%d, %d)", part, parts, n, lo, hi)
				}
				end = hi
			}
			if end != n {
				t.Fatalf("%d parts of %d end at %d", parts, n, end)
			}
		}
	}
}
