// Package pangolin learns the low-dimensional surface that data lies near, and uses it
// to spot anomalies, embed, denoise, sample, search, classify and estimate densities.
//
// A [Model] is the thing to deploy. It holds an estimator together with all that is
// needed to feed it: the columns' names, their scaling, the shape of an image and the
// classes' names. [Train] makes one, [Model.Save] writes it as one file, and [Load]
// reads it back. Every query takes and returns values in the input's own units.
// To work on the numbers just as they are, use packages
// [github.com/pangolin-ml/pangolin/ae], [github.com/pangolin-ml/pangolin/knn],
// [github.com/pangolin-ml/pangolin/tangentdist], [github.com/pangolin-ml/pangolin/parzen],
// [github.com/pangolin-ml/pangolin/energy] and [github.com/pangolin-ml/pangolin/mtc].
// A program that only scores anomalies stays smaller with
// [github.com/pangolin-ml/pangolin/anomaly], which reads a detector's file too.
//
// # Queries
//
// What a model can answer depends on its [Method]. Other queries return [ErrKind].
//
//   - A [Detector] scores rows, flags them and blames columns.
//   - An [AutoEncoder] encodes, reconstructs, samples and finds tangents.
//   - A [KNN] finds neighbours and, if trained with labels, classifies.
//   - A [Density] gives log-densities, samples and, with labels, classifies.
//   - An [Energy] gives energies, reconstructs, samples and finds tangents.
//   - An [MTC] classifies and encodes.
//
// Each query has two forms, with the destination first.
//
// The one-row form takes a []float32 in the order of [Model.Columns]. After the
// first call it allocates nothing, and it never starts a goroutine.
//
// The batch form takes a [dataset.Data]. If both it and the model have column
// names, columns are found by name and any others are ignored. Its Origin is
// honoured, so it also suits values that float32 cannot tell apart, such as
// times in seconds. Wrap a bare matrix as &dataset.Data{X: m}.
//
// No query changes its input, and a destination must not overlap it.
package pangolin
