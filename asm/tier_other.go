//go:build purego || !(amd64 || arm64)

package asm

// slowness divides the work of a call.
const slowness = 1

func bestTier() Tier { return Go }

var geometries = [...]geometry{Go: goGeometry}

func (c *call) dispatch(k kernel)       { c.runGo(k) }
func (c *call) transpose()              { transposeGo(c) }
func (c *call) peak()                   { peakGo(c) }
func (p *product) dispatch(vectors int) { productGo(p, vectors) }
func (t *dotTile) dispatch()            { dotsGo(t) }
