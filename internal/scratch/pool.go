// Package scratch lends working memory to concurrent callers.
package scratch

import (
	"sync"
	"sync/atomic"
	"unsafe"
)

const slotBits = 5

// A Pool holds values for reuse. Unlike a sync.Pool it keeps them across garbage
// collections, so a steady caller never allocates again. The zero Pool is ready.
type Pool[T any] struct {
	slots [1 << slotBits]struct {
		value atomic.Pointer[T]
		_     [56]byte // gives each slot its own cache line
	}
	overflow sync.Pool
}

// Get returns a value that was put back, or else a new zero one.
func (p *Pool[T]) Get() *T {
	first := firstSlot()
	for i := range p.slots {
		if slot := &p.slots[first^i].value; slot.Load() != nil {
			if v := slot.Swap(nil); v != nil {
				return v
			}
		}
	}
	if v, ok := p.overflow.Get().(*T); ok {
		return v
	}
	return new(T)
}

// Put gives v back.
func (p *Pool[T]) Put(v *T) {
	first := firstSlot()
	for i := range p.slots {
		if slot := &p.slots[first^i].value; slot.Load() == nil && slot.CompareAndSwap(nil, v) {
			return
		}
	}
	p.overflow.Put(v)
}

// firstSlot hashes the stack's address, so that goroutines seldom meet at a slot.
func firstSlot() int {
	var onStack byte
	return int(uint32(uintptr(unsafe.Pointer(&onStack))>>12) * 0x9e3779b9 >> (32 - slotBits))
}
