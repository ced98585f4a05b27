package mat

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func dot64(x, y []float32) (sum float64) {
	for i := range x {
		sum += float64(x[i]) * float64(y[i])
	}
	return sum
}

// randomBasis returns k orthonormal vectors of length n.
func randomBasis(rng *rand.Rand, k, n int) [][]float64 {
	basis := make([][]float64, k)
	for i := range basis {
		v := make([]float64, n)
		for j := range v {
			v[j] = rng.NormFloat64()
		}
		basis[i] = v
		for _, q := range slices.Concat(basis[:i], basis[:i+1]) {
			var overlap float64
			for j := range v {
				overlap += v[j] * q[j]
			}
			for j := range v {
				if &q[0] == &v[0] {
					v[j] /= math.Sqrt(overlap)
				} else {
					v[j] -= overlap * q[j]
				}
			}
		}
	}
	return basis
}

// compose returns Σ values[k]·u[k]·v[k]ᵀ, inside a border of NaN.
func compose(rng *rand.Rand, u [][]float64, values []float64, v [][]float64) Matrix {
	a := randomView(rng, len(u[0]), len(v[0]))
	for e := range a.Rows * a.Cols {
		i, j, sum := e/a.Cols, e%a.Cols, 0.0
		for k, value := range values {
			sum += value * (u[k][i] * v[k][j])
		}
		a.Set(i, j, float32(sum))
	}
	return a
}

// spectra give value i of n, in falling order.
var spectra = []struct {
	name  string
	value func(i, n float64) float64
}{
	{"even", func(i, n float64) float64 { return 1 - i/n }},
	{"graded", func(i, n float64) float64 { return math.Pow(1e-9, i/n) }},
	{"equal", func(i, n float64) float64 { return 3 }},
	{"repeated", func(i, n float64) float64 { return math.Pow(0.03, math.Floor(3*i/n)) }},
	{"clustered", func(i, n float64) float64 { return 1 - 1e-6*i }},
	{"deficient", func(i, n float64) float64 { return max(0, 1-3*i/n) }},
	{"zero", func(i, n float64) float64 { return 0 }},
	{"tiny", func(i, n float64) float64 { return 1e-33 / (1 + i*i) }},
	{"huge", func(i, n float64) float64 { return 1e38 / (1 + i*i) }},
}

func onEverySpectrum(t *testing.T, shapes [][2]int, test func(t *testing.T, rng *rand.Rand, rows, cols int, values []float64)) {
	for _, shape := range shapes {
		for _, s := range spectra {
			t.Run(fmt.Sprint(s.name, shape), func(t *testing.T) {
				if testing.Short() && shape[0]*shape[1] > 5000 {
					t.Skip("large")
				}
				values := make([]float64, min(shape[0], shape[1]))
				for i := range values {
					values[i] = s.value(float64(i), float64(len(values)))
				}
				test(t, rand.New(rand.NewPCG(uint64(shape[0]), uint64(shape[1]))), shape[0], shape[1], values)
			})
		}
	}
}

var (
	squares    = [][2]int{{1, 1}, {2, 2}, {3, 3}, {17, 17}, {64, 64}, {131, 131}}
	rectangles = append([][2]int{{1, 9}, {9, 1}, {7, 200}, {70, 40}, {40, 70}, {4500, 5}}, squares...)
)

func within(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Fatalf("%s is %g, want %g ± %.2g", what, got, want, tolerance)
	}
}

func checkOrthonormal(t *testing.T, a Matrix) {
	t.Helper()
	for i := range a.Rows {
		within(t, "a squared length", dot64(a.Row(i), a.Row(i)), 1, 5e-6)
		for j := range i {
			within(t, "an overlap", dot64(a.Row(i), a.Row(j)), 0, 5e-6)
		}
	}
}

// checkMaps checks that a·v = value·u.
func checkMaps(t *testing.T, a Matrix, v []float32, value float32, u []float32, tolerance float64) {
	t.Helper()
	var residual float64
	for i := range a.Rows {
		residual = math.Hypot(residual, dot64(a.Row(i), v)-float64(value)*float64(u[i]))
	}
	within(t, "a residual", residual, 0, tolerance)
}

func checkOriented(t *testing.T, a Matrix) {
	t.Helper()
	for i := range a.Rows {
		if slices.Max(a.Row(i)) < -slices.Min(a.Row(i)) {
			t.Fatalf("row %d leans negative", i)
		}
	}
}

func TestQR(t *testing.T) {
	onEverySpectrum(t, rectangles, func(t *testing.T, rng *rand.Rand, rows, cols int, values []float64) {
		a := compose(rng, randomBasis(rng, len(values), rows), values, randomBasis(rng, len(values), cols))
		q, r := QR(a)
		checkOrthonormal(t, transposed(q))
		at, rt := transposed(a), transposed(r)
		for j := range cols {
			checkMaps(t, q, rt.Row(j), 1, at.Row(j), 3e-6*values[0])
			if below := rt.Row(j)[min(j+1, r.Rows):]; dot64(below, below) != 0 {
				t.Fatalf("column %d of r is not triangular", j)
			}
		}
	})
}

func TestOrthonormaliseZeroesDependentRows(t *testing.T) {
	for _, rows := range []int{12, 100} {
		for _, done := range []int{0, 4} {
			rng := rand.New(rand.NewPCG(3, 4))
			a := randomView(rng, rows, 150)
			for i := 0; i < rows; i += 4 {
				for j := range a.Cols {
					a.Set(i+1, j, 0)
					a.Set(i+3, j, 1e30*(a.At(0, j)-2*a.At(i, j)))
					a.Set(i+2, j, 1e-41*a.At(i+2, j))
				}
			}
			var f Factoriser
			if rank := f.Orthonormalise(a.Slice(0, done), 0) + f.Orthonormalise(a, done); rank != rows/2 {
				t.Fatalf("%d rows have rank %d", rows, rank)
			}
			checkOrthonormal(t, Matrix{rows / 2, a.Cols, 2 * a.Stride, a.Data})
			for i := 1; i < rows; i += 2 {
				within(t, "a dependent row's length", dot64(a.Row(i), a.Row(i)), 0, 0)
			}
		}
	}
	if rank := new(Factoriser).Orthonormalise(randomView(rand.New(rand.NewPCG(5, 6)), 80, 35), 0); rank != 35 {
		t.Errorf("80 rows of 35 columns have rank %d", rank)
	}
}

func TestEigen(t *testing.T) {
	onEverySpectrum(t, squares, func(t *testing.T, rng *rand.Rand, n, _ int, want []float64) {
		norm, basis := want[0], randomBasis(rng, n, n)
		for _, shift := range []float64{0, norm / 2} {
			for i := range want {
				want[i] -= shift
			}
			a := compose(rng, basis, want, basis)
			for _, k := range []int{n, n / 3} {
				values, vectors, err := Eigen(a, k)
				if err != nil {
					t.Fatal(err)
				}
				checkOrthonormal(t, vectors)
				checkOriented(t, vectors)
				for i, value := range values {
					within(t, "an eigenvalue", float64(value), want[i], 3e-6*norm)
					checkMaps(t, a, vectors.Row(i), value, vectors.Row(i), 3e-6*norm)
				}
			}
		}
	})
}

func TestEigenOfAMatrixThatSplits(t *testing.T) {
	a := Of(5, 5, []float32{1, 0, 0, 0, 0, 0, 2, 1, 0, 0, 0, 1, 2, 0, 0, 0, 0, 0, 0, 4, 0, 0, 0, 4, 0})
	for k := range 6 {
		values, vectors, err := Eigen(a, k)
		if err != nil {
			t.Fatal(err)
		}
		checkOrthonormal(t, vectors)
		for i, want := range []float64{4, 3, 1, 1, -4}[:k] {
			within(t, "an eigenvalue", float64(values[i]), want, 1e-6)
			checkMaps(t, a, vectors.Row(i), values[i], vectors.Row(i), 2e-6)
		}
	}
}

func TestTruncatedSVD(t *testing.T) {
	onEverySpectrum(t, rectangles, func(t *testing.T, rng *rand.Rand, rows, cols int, want []float64) {
		a := compose(rng, randomBasis(rng, len(want), rows), want, randomBasis(rng, len(want), cols))
		for _, k := range []int{len(want), len(want) / 2} {
			u, s, vt, err := TruncatedSVD(a, k)
			if err != nil {
				t.Fatal(err)
			}
			ut, at := transposed(u), transposed(a)
			checkOrthonormal(t, ut)
			checkOrthonormal(t, vt)
			checkOriented(t, vt)
			for i, value := range s {
				within(t, "a singular value", float64(value), want[i], 3e-6*want[0])
				checkMaps(t, a, vt.Row(i), value, ut.Row(i), 1e-5*want[0])
				checkMaps(t, at, ut.Row(i), value, vt.Row(i), 1e-5*want[0])
			}
			alone := New(k, cols)
			if err := new(Factoriser).SVD(Matrix{}, s, alone, a); err != nil || !sameBits(alone, vt) {
				t.Fatalf("without u the right vectors differ (%v)", err)
			}
		}
	})
}

func TestCholeskyFactorsAndSolves(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	for _, shape := range squares {
		for _, norm := range []float64{1, 1e-28, 1e30} {
			n := shape[0]
			values, basis := make([]float64, n), randomBasis(rng, n, n)
			for i := range values {
				values[i] = norm * math.Pow(1e-5, float64(i)/float64(n))
			}
			a := compose(rng, basis, values, basis)
			upper := a.Clone()
			for i := 1; i < n; i++ {
				upper.Set(i, i-1, float32(math.NaN()))
			}
			r, err := Cholesky(upper)
			if err != nil {
				t.Fatal(err)
			}
			rt := transposed(r)
			for j := range n {
				checkMaps(t, rt, rt.Row(j), 1, a.Row(j), 1e-6*norm)
			}
			b := randomView(rng, 3, n)
			x := b.Clone()
			new(Factoriser).SolveCholesky(x, r)
			for i := range x.Rows {
				checkMaps(t, a, x.Row(i), 1, b.Row(i), 1e-6*norm*math.Sqrt(dot64(x.Row(i), x.Row(i))))
			}
		}
	}
}

func TestFactorisationsReportBadValues(t *testing.T) {
	for _, data := range [][]float32{{1, 2, 2, 1}, {1, 1, 1, 1}, {0, 0, 0, 0}} {
		if _, err := Cholesky(Of(2, 2, data)); !errors.Is(err, ErrNotPositive) {
			t.Errorf("Cholesky of %v: %v", data, err)
		}
	}
	for _, bad := range []float32{float32(math.NaN()), float32(math.Inf(-1)), math.MaxFloat32} {
		a := Of(2, 2, []float32{3e38, bad, bad, 3e38})
		_, choleskyErr := Cholesky(a)
		_, _, eigenErr := Eigen(a, 1)
		_, _, _, svdErr := TruncatedSVD(a, 1)
		for _, err := range []error{choleskyErr, eigenErr, svdErr} {
			if !errors.Is(err, ErrNotFinite) {
				t.Errorf("with %v: %v", bad, err)
			}
		}
		QR(a) // must return
	}
}

func TestSVDHasTheSameBitsOnAnyWorkers(t *testing.T) {
	if testing.Short() {
		t.Skip("threads start only on large matrices")
	}
	a := randomView(rand.New(rand.NewPCG(9, 10)), 260, 300)
	var results [2]Matrix
	for i, workers := range []int{1, 3} {
		var f Factoriser
		f.Workers, results[i] = workers, New(200, 300)
		if err := f.SVD(Matrix{}, make([]float32, 200), results[i], a); err != nil {
			t.Fatal(err)
		}
	}
	if !sameBits(results[0], results[1]) {
		t.Error("the vectors differ")
	}
}

func TestFactoriserAllocatesOnlyToGrow(t *testing.T) {
	rng := rand.New(rand.NewPCG(11, 12))
	a, gram, out, values := randomView(rng, 40, 50), New(40, 40), New(40, 50), make([]float32, 40)
	square := New(40, 40)
	var f Factoriser
	allocations := testing.AllocsPerRun(2, func() {
		f.MulNT(gram, a, a)
		f.QR(square, out, a)
		if err := errors.Join(f.SVD(square, values, out, a), f.Eigen(values, square, gram), f.Cholesky(gram, gram)); err != nil {
			t.Fatal(err)
		}
		f.SolveCholesky(square, gram)
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func BenchmarkFactoriser(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 2))
	var f Factoriser
	f.Workers = 1
	run := func(name string, rows, cols, k int, do func(a, out Matrix, values []float32)) {
		a, out, values := randomView(rng, rows, cols).Clone(), New(k, cols), make([]float32, k)
		if rows == cols {
			factor := randomView(rng, rows, 2*cols)
			f.MulNT(a, factor, factor)
		}
		b.Run(fmt.Sprintf("%s/%dx%d/%d", name, rows, cols, k), func(b *testing.B) {
			for b.Loop() {
				do(a, out, values)
			}
		})
	}
	for _, rows := range []int{7, 16, 256} {
		run("orthonormalise", rows, 784, rows, func(a, out Matrix, _ []float32) { Copy(out, a); f.Orthonormalise(out, 0) })
	}
	for _, size := range [][2]int{{64, 16}, {64, 32}, {784, 64}, {784, 784}} {
		run("eigen", size[0], size[0], size[1], func(a, out Matrix, values []float32) { _ = f.Eigen(values, out, a) })
	}
	for _, size := range [][3]int{{11, 256, 11}, {10000, 784, 64}} {
		run("svd", size[0], size[1], size[2], func(a, out Matrix, values []float32) { _ = f.SVD(Matrix{}, values, out, a) })
	}
	for _, n := range []int{16, 784} {
		run("cholesky", n, n, n, func(a, out Matrix, _ []float32) { _ = f.Cholesky(out, a) })
	}
}
