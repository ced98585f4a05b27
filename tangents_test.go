package pangolin

import (
	"math"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
)

func dot(a, b []float64) (sum float64) {
	for j := range a {
		sum += a[j] * b[j]
	}
	return sum
}

func widen(x []float32) (wide []float64) {
	for _, v := range x {
		wide = append(wide, float64(v))
	}
	return wide
}

// appendOrthonormal extends a basis by Gram–Schmidt in float64.
func appendOrthonormal(basis [][]float64, v []float64) [][]float64 {
	for range 3 {
		for _, q := range basis {
			along := dot(q, v)
			for j := range v {
				v[j] -= along * q[j]
			}
		}
		length := math.Sqrt(dot(v, v))
		for j := range v {
			v[j] /= length
		}
	}
	return append(basis, v)
}

func checkOrthonormal(t *testing.T, m mat.Matrix) {
	t.Helper()
	for i := range m.Rows {
		for k := range i + 1 {
			d := dot(widen(m.Row(i)), widen(m.Row(k)))
			if i == k {
				d--
			}
			if !(math.Abs(d) < 1e-5) {
				t.Fatalf("rows %d and %d of %v are not orthonormal", k, i, m.Data)
			}
		}
	}
}

func TestTangentsAreOrthonormalInTheInputsUnits(t *testing.T) {
	const n, k = 20, 3
	for _, units := range [][4]float64{mixedUnits, {1e9, 1, 2, 3}, {1e-20, 1e-20, 1e-9, 1e-20}} {
		data := surface(n, units)
		m := train(t, data, quick)
		tangents, values := mat.New(n*k, 4), mat.New(n, k)
		must(t, m.TangentsBatch(t.Context(), tangents, values, data))

		for i := range n {
			z, inner, innerValues := make([]float32, 4), mat.New(k, 4), make([]float32, k)
			deviations := make([]float64, 4)
			for j := range z {
				mean, deviation := moments(data, j)
				z[j], deviations[j] = float32((data.At(i, j)-mean)/deviation), deviation
			}
			must(t, m.AutoEncoder().Tangents(inner, innerValues, z))
			got := tangents.Slice(i*k, (i+1)*k)
			checkOrthonormal(t, got)
			var want [][]float64
			for r := range k {
				v := widen(inner.Row(r))
				for j := range v {
					v[j] *= deviations[j]
				}
				want = appendOrthonormal(want, v)
				if cosine := math.Abs(dot(want[r], widen(got.Row(r)))); cosine < 0.999 {
					t.Fatalf("units %v, row %d: tangent %d is %v, want %v", units, i, r, got.Row(r), want[r])
				}
			}

			one, oneValues := mat.New(k, 4), make([]float32, k)
			must(t, m.Tangents(one, oneValues, data.X.Row(i)))
			if !near(values.Row(i), innerValues, 1e-3) || !near(oneValues, innerValues, 1e-3) || !near(one.Data, got.Data, 1e-3) {
				t.Fatalf("units %v, row %d: values %v and %v, want %v", units, i, values.Row(i), oneValues, innerValues)
			}
		}
	}
}

func TestTangentsAvoidAConstantColumnUntilLast(t *testing.T) {
	data := surface(20, [4]float64{1e-3, 0, 1e-4, 1e-3})
	tangents := mat.New(4, 4)
	must(t, train(t, data, quick).Tangents(tangents, make([]float32, 4), data.X.Row(0)))
	checkOrthonormal(t, tangents)
	if got := []float32{tangents.At(0, 1), tangents.At(1, 1), tangents.At(2, 1), tangents.At(3, 1)}; !near(got, []float32{0, 0, 0, 1}, 1e-5) {
		t.Errorf("the constant column's parts are %v", got)
	}
}

func TestTangentsAboveAndNorms(t *testing.T) {
	data := surface(20, mixedUnits)
	m, first := train(t, data, quick), &dataset.Data{X: data.X.Slice(0, 1)}
	all, values := mat.New(4, 4), make([]float32, 4)
	must(t, m.Tangents(all, values, first.X.Row(0)))

	norm := make([]float32, 1)
	must(t, m.JacobianNorms(t.Context(), norm, first))
	if want := dot(widen(values), widen(values)); !near(norm, []float32{float32(want)}, 1e-4) {
		t.Errorf("squared norm %v, want %v", norm, want)
	}

	threshold, want := (values[1]+values[2])/2, slices.Concat(all.Slice(0, 2).Data, make([]float32, 8))
	one, batch := mat.New(4, 4), mat.New(4, 4)
	count, err := m.TangentsAbove(one, values, first.X.Row(0), threshold)
	must(t, err)
	must(t, m.TangentsAboveBatch(t.Context(), batch, mat.RowVector(values), first, threshold))
	if count != 2 || !near(one.Data, want, 1e-4) || !near(batch.Data, want, 1e-4) {
		t.Errorf("%d tangents %v, in a batch %v, want %v", count, one.Data, batch.Data, want)
	}
}

func TestEstimateDimIgnoresUnits(t *testing.T) {
	data := surface(500, [4]float64{1e6, 1, 1, 1})
	if dim, err := train(t, data, quick).EstimateDim(t.Context(), data); dim != 2 || err != nil {
		t.Errorf("dimension %d, error %v", dim, err)
	}
}
