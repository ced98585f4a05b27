package ae_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/mat"
)

type query struct {
	name            string
	inputs, outputs int
	row             func(dst, x []float32) error
	batch           func(ctx context.Context, dst, x mat.Matrix) error
}

func queries(m *ae.Model) []query {
	return []query{
		{"encode", m.Width(), m.CodeWidth(), m.Encode, m.EncodeBatch},
		{"decode", m.CodeWidth(), m.Width(), m.Decode, m.DecodeBatch},
		{"reconstruct", m.Width(), m.Width(), m.Reconstruct, m.ReconstructBatch},
	}
}

func (q query) answers(t testing.TB, x mat.Matrix) mat.Matrix {
	t.Helper()
	y := mat.New(x.Rows, q.outputs)
	must(t, q.batch(t.Context(), y, x))
	return y
}

func sameBits(a, b []float32) bool {
	return slices.EqualFunc(a, b, func(a, b float32) bool { return math.Float32bits(a) == math.Float32bits(b) })
}

func TestQueriesMatchFloat64(t *testing.T) {
	for _, activation := range activations {
		for _, weights := range []ae.Weights{ae.Tied, ae.Untied} {
			m := fit(t, table(4, 19), ae.Config{Hidden: []int{35, 7}, Activation: activation, Output: activation, Weights: weights, Epochs: 1})
			r := referenceOf(t, m)
			for i, net := range []stack{r.encoder, r.decoder, slices.Concat(r.encoder, r.decoder)} {
				q := queries(m)[i]
				x := table(3, q.inputs)
				y := q.answers(t, x)
				for row := range x.Rows {
					if off := math.Sqrt(squaredDistance(widen(y.Row(row)), net.at(widen(x.Row(row))))); !(off < 2e-5) {
						t.Errorf("%v, %v: %s is off by %.2g", activation, weights, q.name, off)
					}
				}
			}
		}
	}
}

// Rows, batches, rows with many zeros, wide layers and threads each take their own path.
func TestOneRowAndABatchGiveTheSameBits(t *testing.T) {
	shapes, rows := [][]int{{1, 1}, {33, 17}, {67, 131, 5}, {301, 1100}}, 401
	if testing.Short() {
		shapes, rows = shapes[:3], 14
	}
	for _, shape := range shapes {
		m := fit(t, table(4, shape[0]), ae.Config{Hidden: shape[1:], Epochs: 1}).WithWorkers(3)
		for _, q := range queries(m) {
			for name, x := range map[string]mat.Matrix{"dense": table(rows, q.inputs), "sparse": images(rows, q.inputs)} {
				t.Run(fmt.Sprint(shape, q.name, "/", name), func(t *testing.T) {
					want, row := q.answers(t, x), make([]float32, q.outputs)
					for i := range x.Rows {
						if must(t, q.row(row, x.Row(i))); !sameBits(row, want.Row(i)) {
							t.Fatalf("row %d differs alone", i)
						}
					}
					for _, n := range []int{1, 2, 13} {
						if !sameBits(q.answers(t, x.Slice(1, 1+n)).Data, want.Slice(1, 1+n).Clone().Data) {
							t.Errorf("a batch of %d differs", n)
						}
					}
				})
			}
		}
	}
}

func TestQueriesWriteOnlyTheirDestination(t *testing.T) {
	x := table(9, 12).View(1, 2, 7, 5)
	m := fit(t, x, ae.Config{Epochs: 1})
	want, got := matrixOf(9, 12, func(_, _ int) float64 { return 7 }), matrixOf(9, 12, func(_, _ int) float64 { return 7 })
	mat.Copy(want.View(1, 3, 7, 5), x)
	for i := range x.Rows {
		inPlace := want.Row(1 + i)[3:8]
		must(t, m.Reconstruct(inPlace, inPlace))
	}
	if must(t, m.ReconstructBatch(t.Context(), got.View(1, 3, 7, 5), x)); !sameBits(got.Data, want.Data) {
		t.Errorf("a batch between views gives\n%v\nand rows in place\n%v", got.Data, want.Data)
	}
}
