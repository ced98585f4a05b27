//go:build purego || !(amd64 || arm64)

package asm

func hasByteDot() bool { return false }

func (c *filterCall) dispatch(*filterForm) { filterGo(c) }
func (c *distanceCall) dispatch()          { distanceGo(c) }
func (c *blockCall) points()               { blockGo(c, 1) }
func (c *blockCall) boxes()                { blockGo(c, 2) }
func (c *flagCall) dispatch()              { flagGo(c) }
func (c *gaussiansCall) dispatch()         { gaussiansGo(c) }
func (c *spheresCall) dispatch()           { spheresGo(c) }
func (c *mixesCall) dispatch()             { mixesGo(c) }
func (c *rowDotCall) dispatch(*filterForm) { rowDotGo(c) }
