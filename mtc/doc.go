// Package mtc is the Manifold Tangent Classifier (Rifai, Dauphin, Vincent, Bengio and
// Muller 2011): a network that is taught not to change its mind along the data's surface.
//
// [Fit] trains an encoder on all rows, finds each row's tangents, and fine-tunes the encoder
// under a softmax layer. Rows without labels take part in all three. Three regularisers combine:
//
//   - Tangent propagation (Simard et al. 1992) penalises the output's slope along the tangents.
//   - A row must keep its class across a random step along its tangents.
//   - And across a step in the direction that threatens it most (Miyato et al. 2016).
//
// A row's class is its label, or else what the network says of it before the steps.
package mtc
