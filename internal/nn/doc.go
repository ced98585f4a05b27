// Package nn is the one network that all methods share: dense layers, losses,
// optimisers, and products with the Jacobian.
//
// A method builds a [Graph] once, from traces of networks and from penalties.
// Each piece owns its buffers and tells the graph which products XᵀY it adds to
// which weights' gradient. A training step then has two phases:
//
//  1. The batch's rows are shared among the workers. Each takes its own [Rows]
//     through the whole objective, forwards and backwards, in plain serial code.
//  2. The weights are shared among the workers. Each sums the products for one
//     block, and applies the optimiser while that block is in cache.
//
// So a step has few barriers, never stores a whole gradient, allocates nothing,
// and gives the same bits on any number of workers.
package nn
