//go:build purego || !(amd64 || arm64)

package asm

func (t *dotTile) dispatch() { dotsGo(t) }
