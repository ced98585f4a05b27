// Package ae trains auto-encoders: an encoder h = f(x) and a decoder r = g(h),
// of any depth, that minimise a reconstruction loss. With J the encoder's
// Jacobian at x, the kinds differ in what they add:
//
//	Plain        nothing
//	Denoising    noise on x, with a clean target     Vincent et al. 2008, 2010
//	Contractive  λ‖J‖²                               Rifai et al. 2011
//	HigherOrder  λ‖J‖² + γ‖J(x) − J(x+ε)‖²           Rifai et al. 2011 (CAE+H)
//	Manifold     γ₁(‖J‖² − d)² + γ₂‖JJᵀJ − J‖²       Vincent 2013
//
// A kind only chooses defaults; the terms combine freely through [Config].
//
// [Fit] trains on rows in memory, [FitSource] on rows kept elsewhere, and a
// [Trainer] on a stream. They work on the numbers given and never rescale them, so
// columns should be in comparable units. Package pangolin sees to that.
package ae
