package energy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/pangolin-ml/pangolin/mat"
)

func TestQueriesMatchFiniteDifferences(t *testing.T) {
	for _, method := range methods {
		// The last has more columns than units, so that its Hessian is taken in a subspace.
		for _, widths := range [][]int{{1, 5}, {4, 7}, {5, 6, 4, 3}, {9, 3, 5}} {
			t.Run(fmt.Sprint(method, widths), func(t *testing.T) {
				cols := widths[0]
				m, x := small(t, method, cols, widths[1:]...)
				row, energy := x.Row(7), referenceEnergy(m)
				got, err := m.Energy(row)
				must(t, err)
				wantNear(t, "the energy", got, energy(widen(row)), 1e-5*(m.height()+math.Abs(got)))

				dst, gradient := make([]float32, cols), gradientOf(energy, widen(row), 1e-4)
				must(t, m.Gradient(dst, row))
				wantNear(t, "the gradient's error", distance(widen(dst), gradient), 0, 1e-5*m.spread*m.bowl())
				must(t, m.Denoise(dst, row))
				wantNear(t, "the denoised row's error", distance(widen(dst), combine(1, widen(row), -1/m.Curvature(), gradient)), 0, 1e-5*m.spread)

				checkSpectrum(t, m, row, hessianOf(energy, widen(row), 1e-3))
			})
		}
	}
}

func checkSpectrum(t *testing.T, m *Model, row []float32, hessian [][]float64) {
	cols, tolerance := len(row), 1e-5*m.Curvature()
	all := make([]float32, cols)
	must(t, m.Spectrum(mat.Matrix{}, all, row))
	if !slices.IsSorted(all) {
		t.Errorf("the eigenvalues %v do not rise", all)
	}
	for k := 1; k <= cols; k++ {
		vectors, values := mat.New(k, cols), make([]float32, k)
		tangents, strengths := mat.New(k, cols), make([]float32, k)
		must(t, m.Spectrum(vectors, values, row))
		must(t, m.Tangents(tangents, strengths, row))
		if !slices.Equal(tangents.Data, vectors.Data) {
			t.Error("the tangents are not the eigenvectors")
		}
		for i, value := range widen(values) {
			v := widen(vectors.Row(i))
			wantNear(t, "an eigenvalue", value, float64(all[i]), tolerance)
			wantNear(t, "its residual", distance(times(hessian, v), combine(value, v, 0, v)), 0, tolerance)
			wantNear(t, "its flatness", float64(strengths[i]), max(0, 1-value/m.Curvature()), 1e-5)
			wantNear(t, "its length", dot(v, v), 1, 1e-5)
			for j := range i {
				wantNear(t, "a cosine", dot(v, widen(vectors.Row(j))), 0, 1e-5)
			}
		}
	}
}

func TestBatchesGiveTheBitsOfRows(t *testing.T) {
	const cols, k = 6, 2
	m, x := small(t, Manifold, cols, 3, 5)
	x = x.Slice(0, partRows+3)
	// Gaps between rows must not matter.
	strided := func(rows, cols int) mat.Matrix { return mat.New(rows, cols+3).View(0, 1, rows, cols) }
	in := strided(x.Rows, cols)
	mat.Copy(in, x)
	gradients, denoised, vectors, values := strided(x.Rows, cols), x.Clone(), strided(x.Rows*k, cols), strided(x.Rows, k)
	threaded := m.WithWorkers(3)
	energies := energiesOf(t, threaded, in)
	must(t, threaded.GradientBatch(t.Context(), gradients, in))
	must(t, threaded.DenoiseBatch(t.Context(), denoised, denoised))
	must(t, threaded.SpectrumBatch(t.Context(), vectors, values, in))

	var group sync.WaitGroup
	for i := range x.Rows {
		group.Add(1)
		go func() {
			defer group.Done()
			gradient, clean, v, lambda := make([]float32, cols), make([]float32, cols), mat.New(k, cols), make([]float32, k)
			energy, err := m.Energy(x.Row(i))
			if err := errors.Join(err, m.Gradient(gradient, x.Row(i)), m.Denoise(clean, x.Row(i)), m.Spectrum(v, lambda, x.Row(i))); err != nil {
				t.Error(err)
			}
			if energy != energies[i] || !slices.Equal(gradient, gradients.Row(i)) || !slices.Equal(clean, denoised.Row(i)) ||
				!slices.Equal(lambda, values.Row(i)) || !slices.Equal(v.Data, vectors.Slice(i*k, (i+1)*k).Clone().Data) {
				t.Errorf("row %d differs from its result in a batch", i)
			}
		}()
	}
	group.Wait()
}

func TestOneRowAllocatesNothing(t *testing.T) {
	for _, cols := range []int{3, 12} {
		m, x := small(t, Manifold, cols, 5, 4)
		dst, vectors, values, row := make([]float32, cols), mat.New(2, cols), make([]float32, 2), 0
		ask := func() {
			row = (row + 1) % x.Rows
			_, err := m.Energy(x.Row(row))
			must(t, cmp.Or(err, m.Gradient(dst, x.Row(row)), m.Denoise(dst, x.Row(row)),
				m.Spectrum(vectors, values, x.Row(row)), m.Tangents(mat.Matrix{}, values, x.Row(row))))
		}
		ask()
		// The runtime allocates now and then, so one clean try is enough.
		var before, after runtime.MemStats
		for try := 0; try == 0 || try < 100 && after.Mallocs != before.Mallocs; try++ {
			runtime.GC()
			runtime.GC()
			runtime.ReadMemStats(&before)
			ask()
			runtime.ReadMemStats(&after)
		}
		if after.Mallocs != before.Mallocs {
			t.Errorf("the queries make %d allocations", after.Mallocs-before.Mallocs)
		}
	}
}

func TestFarRowsHaveHighEnergy(t *testing.T) {
	for _, method := range methods {
		m, x := small(t, method, 4, 6, 6)
		usual := slices.Max(energiesOf(t, m, x))
		for _, far := range []float64{1e3, -1e12, 1e30} {
			if least := slices.Min(energiesOf(t, m, affine(gaussian(seeded(), 20, 4), far, 0))); !(least > usual) {
				t.Errorf("%v gives a row %g away the energy %g, and its own rows up to %g", method, far, least, usual)
			}
		}
	}
}

func TestQueriesRefuseBadInput(t *testing.T) {
	m, x := small(t, Denoising, 3, 4)
	ctx, row, none := t.Context(), x.Row(0), mat.Matrix{}
	_, err := m.Energy(row[:2])
	wantError(t, err, ErrShape, "input")
	wantError(t, m.Gradient(make([]float32, 4), row), ErrShape, "destination")
	wantError(t, m.EnergyBatch(ctx, make([]float64, 1), x), ErrShape, "destination")
	wantError(t, m.DenoiseBatch(ctx, mat.New(1, 3), x), ErrShape, "destination")
	wantError(t, m.Spectrum(none, make([]float32, 4), row), ErrShape, "at most 3")
	wantError(t, m.Tangents(mat.New(1, 3), make([]float32, 2), row), ErrShape, "destination")
	wantError(t, m.Sample(ctx, mat.New(1, 2), none, SampleConfig{}), ErrShape, "destination")
	wantError(t, m.Sample(ctx, mat.New(1, 3), mat.New(1, 2), SampleConfig{}), ErrShape, "starts")
	wantError(t, m.Sample(ctx, mat.New(1, 3), mat.Matrix{Rows: math.MaxInt, Cols: 3, Stride: 3}, SampleConfig{}), ErrShape, "starts")
	wantError(t, m.Sample(ctx, mat.New(1, 3), none, SampleConfig{Moves: -1}), ErrConfig, "Moves")

	batches := func(ctx context.Context, m *Model, x mat.Matrix) []error {
		return []error{
			m.EnergyBatch(ctx, make([]float64, x.Rows), x), m.GradientBatch(ctx, x.Clone(), x), m.DenoiseBatch(ctx, x.Clone(), x),
			m.SpectrumBatch(ctx, none, mat.New(x.Rows, 1), x), m.Sample(ctx, x.Clone(), x, SampleConfig{Moves: 1}),
		}
	}
	must(t, errors.Join(batches(ctx, m, x.Slice(0, 0))...))
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	for _, err := range batches(cancelled, m, x) {
		wantError(t, err, context.Canceled, "")
	}
	tiny := fit(t, affine(x, 1e-6, 0), Config{Hidden: []int{4}, Epochs: 1})
	x.Set(55, 2, float32(math.NaN()))
	for _, err := range batches(ctx, m, x) {
		wantError(t, err, ErrValue, "row 55, column 2")
	}
	x.Set(55, 2, math.MaxFloat32)
	for _, err := range batches(ctx, tiny, x) {
		wantError(t, err, ErrValue, "row 55 overflows")
	}
}
