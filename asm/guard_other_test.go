//go:build !linux && !darwin

package asm

import "testing"

func guardedMemory(t testing.TB, n int) []float32 { return make([]float32, n) }
