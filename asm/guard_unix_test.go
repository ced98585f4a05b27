//go:build linux || darwin

package asm

import (
	"os"
	"syscall"
	"testing"
	"unsafe"
)

// guardedMemory returns at least n values between two pages that fault on any access.
func guardedMemory(t testing.TB, n int) []float32 {
	page := os.Getpagesize()
	size := (4*n + page - 1) / page * page
	all, err := syscall.Mmap(-1, 0, size+2*page, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { syscall.Munmap(all) })
	if err := syscall.Mprotect(all[page:page+size], syscall.PROT_READ|syscall.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	return unsafe.Slice((*float32)(unsafe.Pointer(&all[page])), size/4)
}
