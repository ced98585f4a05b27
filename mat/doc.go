// Package mat is a minimal library of row-major float32 matrices: views,
// products and a few factorisations.
//
// The destination comes first, and has its final shape already. Unless a
// function says otherwise, it must not overlap an operand. Shapes that do not
// fit are a mistake in the program, and panic.
//
// On one kernel tier a product has the same bits for any number of workers,
// packed or not, and whichever other rows and columns are computed with it.
package mat
