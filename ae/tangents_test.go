package ae

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/mat"
)

// tangentModel returns a briefly trained model whose input and layers have the given width, and its rows.
func tangentModel(t *testing.T, width int) (*Model, mat.Matrix) {
	t.Helper()
	rng, x := rand.New(rand.NewPCG(1, 2)), mat.New(20, width)
	for i := range x.Data {
		x.Data[i] = rng.Float32()
	}
	m, err := Fit(t.Context(), x, Config{Hidden: []int{width, width}, Activation: Tanh, Code: Tanh, Epochs: 2})
	if err != nil {
		t.Fatal(err)
	}
	return m, x
}

func TestTangentsStretchTheCodeByTheirValues(t *testing.T) {
	const k, step = 3, 0.01
	for _, width := range []int{8, 70} {
		m, x := tangentModel(t, width)
		vectors, values := mat.New(k, width), make([]float32, k)
		if err := m.Tangents(vectors, values, x.Row(0)); err != nil {
			t.Fatal(err)
		}
		for i, value := range values {
			ends, codes := mat.New(2, width), mat.New(2, width)
			for j, v := range vectors.Row(i) {
				ends.Set(0, j, x.At(0, j)-step*v)
				ends.Set(1, j, x.At(0, j)+step*v)
			}
			if err := m.EncodeBatch(t.Context(), codes, ends); err != nil {
				t.Fatal(err)
			}
			var length float64
			for j := range width {
				length = math.Hypot(length, float64(codes.At(1, j)-codes.At(0, j))/(2*step))
			}
			if !(math.Abs(length/float64(value)-1) < 1e-3) {
				t.Errorf("width %d: tangent %d has value %v, but stretches by %v", width, i, value, length)
			}
		}
	}
}

func TestTangentsAgreeInEveryForm(t *testing.T) {
	const k = 3
	for _, width := range []int{8, 70} {
		m, x := tangentModel(t, width)
		want, wantValues := mat.New(x.Rows*k, width), mat.New(x.Rows, k)
		for row := range x.Rows {
			if err := m.Tangents(want.Slice(row*k, row*k+k), wantValues.Row(row), x.Row(row)); err != nil {
				t.Fatal(err)
			}
		}
		for _, workers := range []int{1, 3} {
			got, values := mat.New(x.Rows*k, width), mat.New(x.Rows, k)
			err := m.WithWorkers(workers).TangentsBatch(t.Context(), got, values, x)
			if err != nil || !slices.Equal(got.Data, want.Data) || !slices.Equal(values.Data, wantValues.Data) {
				t.Errorf("width %d: a batch on %d workers differs (%v)", width, workers, err)
			}
		}
	}
}

func TestTangentsAboveAThreshold(t *testing.T) {
	m, x := tangentModel(t, 8)
	x = x.Slice(0, 1)
	all, allValues := mat.New(8, 8), mat.New(1, 8)
	one, oneValues, batch, batchValues := all.Clone(), make([]float32, 8), all.Clone(), allValues.Clone()
	norm := make([]float32, 1)
	if err := errors.Join(m.TangentsBatch(t.Context(), all, allValues, x), m.JacobianNorms(t.Context(), norm, x)); err != nil {
		t.Fatal(err)
	}
	var total float32
	for _, value := range allValues.Data {
		total += value * value
	}
	if !(math.Abs(float64(total/norm[0])-1) < 1e-5) {
		t.Errorf("the squared values sum to %v, and the norm is %v", total, norm[0])
	}
	threshold := allValues.Data[3]
	count, err := m.TangentsAbove(one, oneValues, x.Row(0), threshold)
	if err := errors.Join(err, m.TangentsAboveBatch(t.Context(), batch, batchValues, x, threshold)); err != nil {
		t.Fatal(err)
	}
	all.Slice(3, 8).Zero()
	clear(allValues.Data[3:])
	if count != 3 || !slices.Equal(one.Data, all.Data) || !slices.Equal(batch.Data, all.Data) ||
		!slices.Equal(oneValues, allValues.Data) || !slices.Equal(batchValues.Data, allValues.Data) {
		t.Errorf("kept %d, with values %v and %v", count, oneValues, batchValues.Data)
	}
}

func TestTangentsRefuseBadInput(t *testing.T) {
	m, x := tangentModel(t, 8)
	dst, values, bad := mat.New(2, 8), make([]float32, 2), slices.Repeat([]float32{float32(math.NaN())}, 8)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, thresholdErr := m.TangentsAbove(dst, values, x.Row(0), -1)
	for name, c := range map[string]struct{ got, want error }{
		"short row":     {m.Tangents(dst, values, x.Row(0)[:7]), ErrShape},
		"few values":    {m.Tangents(dst, values[:1], x.Row(0)), ErrShape},
		"too many":      {m.Tangents(mat.New(9, 8), make([]float32, 9), x.Row(0)), ErrShape},
		"NaN":           {m.Tangents(dst, values, bad), ErrValue},
		"short batch":   {m.TangentsBatch(t.Context(), dst, mat.New(x.Rows, 2), x), ErrShape},
		"no rows":       {m.TangentsBatch(t.Context(), mat.New(0, 8), mat.New(0, 2), x.Slice(0, 0)), nil},
		"cancelled":     {m.TangentsBatch(cancelled, dst, mat.New(1, 2), x.Slice(0, 1)), context.Canceled},
		"threshold":     {thresholdErr, ErrConfig},
		"too few norms": {m.JacobianNorms(t.Context(), values, x), ErrShape},
	} {
		if !errors.Is(c.got, c.want) {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}
