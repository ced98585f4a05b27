// Package asm holds Pangolin's SIMD kernels, in AVX2, AVX-512 and NEON forms
// and in plain Go. The best form that the CPU supports is chosen at run time;
// the purego build tag leaves only Go.
//
// These rules hold for every kernel:
//
//   - The destination comes first. It may be the very block that an
//     element-wise kernel reads, but may overlap nothing else.
//   - Shapes and lengths are checked before any assembly runs, and misuse panics.
//   - Memory needs no alignment, and nothing outside the operands is touched.
//   - Nothing is allocated, and long work is cut into calls of about 100 µs, since
//     the garbage collector cannot interrupt assembly.
//   - A NaN that goes into a result comes out as NaN.
//   - A row's result does not depend on the rows beside it. Tiers differ only in
//     rounding: by the errors stated for functions, and by the order of sums.
//   - Noise is a function of the row's key and the column, on every tier.
//   - Gradients and running means smaller than 2⁻⁵⁰ may become 0, which keeps slow
//     subnormal numbers out of training.
//
// The files named z_* come from the generator in _gen, and _estimate counts the
// cycles of the NEON loops.
package asm

//go:generate go run ./_gen
