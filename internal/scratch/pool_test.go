package scratch

import (
	"runtime"
	"sync"
	"testing"
)

func TestValuesSurviveCollections(t *testing.T) {
	var pool Pool[int]
	first := pool.Get()
	pool.Put(first)
	for range 3 {
		runtime.GC()
	}
	elsewhere := make(chan *int)
	go func() { elsewhere <- pool.Get() }()
	if <-elsewhere != first {
		t.Error("the value was lost")
	}
}

func TestNoValueIsLentTwice(t *testing.T) {
	var pool Pool[int]
	var group sync.WaitGroup
	for id := range 100 {
		group.Add(1)
		go func() {
			defer group.Done()
			for range 100 {
				v := pool.Get()
				*v = id
				runtime.Gosched()
				if *v != id {
					t.Error("another goroutine holds the same value")
				}
				pool.Put(v)
			}
		}()
	}
	group.Wait()
}
