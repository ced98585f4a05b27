package asm

// A Tier is a set of kernels for one instruction set.
type Tier int

// The tiers.
const (
	Go Tier = iota
	AVX2
	AVX512
	NEON
)

func (t Tier) String() string { return [...]string{"go", "avx2", "avx512", "neon"}[t] }

// active changes only in this package's tests.
var active = bestTier()

// Active returns the tier in use. GODEBUG=cpu.avx512f=off and cpu.avx2=off select lower ones.
func Active() Tier { return active }

// A geometry gives the sizes that a tier's kernels work in.
type geometry struct {
	lanes                 int
	tileRows, tileVectors int
	transposeSide         int
}

var goGeometry = geometry{lanes: 4, tileRows: 2, tileVectors: 4, transposeSide: 1}

// Lanes returns the number of values in one of the active tier's vectors.
func Lanes() int { return geometries[active].lanes }
