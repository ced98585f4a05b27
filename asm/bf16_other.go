//go:build purego || !amd64

package asm

func hasBF16() bool { return false }

func (p *pairing) dispatch(bool) {}
