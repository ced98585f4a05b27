//go:build !race

package asm

func (o operand) report(rows, cols int, a access) {}
