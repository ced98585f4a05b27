// Package tangentdist finds nearest neighbours, and classifies, by tangent distance:
// the least distance between two points' tangent planes, or from a point to one plane.
// A point's tangents come from a [Source]: the deformations of an [Image], local PCA,
// or a trained encoder.
//
// A search takes a shortlist of the rows nearest in Euclidean distance, and ranks those
// by tangent distance. It is therefore approximate, unless the shortlist is [All].
//
// A search overwrites its destination and returns it, grown if it was too small. The
// destination may be nil. A query's result has the same bits alone or in a batch, on
// any number of workers.
package tangentdist
