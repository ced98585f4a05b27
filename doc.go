// Package pangolin learns the low-dimensional surface that data lies near, and
// uses it to embed, denoise and sample.
//
// A [Model] is the thing to deploy. It holds an estimator together with all
// that is needed to feed it: the columns' names, their scaling and the shape of
// an image. [Train] makes one, [Model.Save] writes it as one file, and [Load]
// reads it back. Every query takes and returns values in the input's own units.
// To work on the numbers just as they are, use package
// [github.com/pangolin-ml/pangolin/ae].
//
// # Queries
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
