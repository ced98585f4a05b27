// Package energy learns unnormalised densities p(x) ∝ exp(−E(x)).
//
// With μ the data's mean, s its spread, u = (x − μ)/s, and φ a network of softplus units,
//
//	E(x) = (s/σ)²·(½‖u‖² − φ(u))
//
// The slope of φ is bounded, so exp(−E) always has a finite integral. That integral is
// unknown: an energy ranks rows under one model, and is no log-density. With H the
// Hessian of E and A = I − σ²H, the methods minimise
//
//	ScoreMatching  σ²(‖∇E‖² − 2ΔE)                        Hyvärinen 2005
//	Denoising      ‖σ∇E(x + σε) − ε‖²                     Vincent 2011
//	Manifold       the same + γ₁(tr A − d)² + γ₂‖A² − A‖²  Vincent 2013
//
// The last two terms are the manifold bias. At x + σε they ask H for d eigenvalues of 0 and
// the rest at C = 1/σ², which makes a valley of dimension d where score matching
// alone would dig a pit at each row.
//
// Settings and results are in the units of the numbers given, and one model fits
// them at any scale. Columns should be in comparable units; package pangolin sees to that.
package energy
