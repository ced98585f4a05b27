package asm

// The garbage collector cannot interrupt assembly, so the host program waits for
// the call in progress. These limits keep one near 100 µs, on a slow CPU of its
// kind and from memory. Each call is made through a dispatch method, which is too
// large to inline, and at whose entry the goroutine can be stopped.
const (
	// callElements bounds the elements of an element-wise call.
	callElements = 1 << 15 / slowness
	// callSteps bounds rows × depth in a product, and callDepth the depth alone.
	callSteps = 1 << 16 / slowness
	callDepth = min(1<<12, callSteps/8)
	// A row costs as much as rowCost more elements or steps, for its tail and its cache misses.
	rowCost = 32
	// callWords bounds the words of codes that the filter reads.
	callWords = 1 << 17 / slowness
	// callColumns bounds the columns of Gaussians, unless one block has more.
	callColumns = 1 << 13 / slowness
)
