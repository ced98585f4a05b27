package mat

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/asm"
)

// randomView returns Gaussian values inside a border of NaN.
func randomView(rng *rand.Rand, rows, cols int) Matrix {
	outer := Of(rows+2, cols+3, slices.Repeat([]float32{float32(math.NaN())}, (rows+2)*(cols+3)))
	m := outer.View(1, 1, rows, cols)
	for e := range rows * cols {
		m.Set(e/cols, e%cols, float32(rng.NormFloat64()))
	}
	return m
}

func transposed(m Matrix) Matrix {
	t := New(m.Cols, m.Rows)
	for e := range m.Rows * m.Cols {
		t.Set(e%m.Cols, e/m.Cols, m.At(e/m.Cols, e%m.Cols))
	}
	return t
}

func sameBits(a, b Matrix) bool { return slices.Equal(a.Clone().Data, b.Clone().Data) }

func TestEveryFormOfProductGivesTheSameRightBits(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	shapes := [][3]int{{0, 3, 2}, {3, 0, 2}, {3, 2, 0}, {1, 1, 1}, {1, 1100, 70}, {30, 300, 128}, {3, 300, 128}, {64, 32, 16}, {9, 1100, 130}, {201, 700, 67}}
	for range 30 {
		shapes = append(shapes, [3]int{1 + rng.IntN(20), 1 + rng.IntN(50), 1 + rng.IntN(150)})
	}
	for _, shape := range shapes {
		rows, depth, cols := shape[0], shape[1], shape[2]
		a, b, want := randomView(rng, rows, depth), randomView(rng, depth, cols), randomView(rng, rows, cols)
		(&Multiplier{Workers: 1}).Mul(want, a, b)
		for e := 0; e < rows*cols; e += 1 + rows*cols/2000 {
			i, j, exact := e/cols, e%cols, 0.0
			for k := range depth {
				exact += float64(a.At(i, k)) * float64(b.At(k, j))
			}
			if !(math.Abs(float64(want.At(i, j))-exact) <= 1e-6*float64(depth)) {
				t.Fatalf("%v: (%d, %d) is %v, want %v", shape, i, j, want.At(i, j), exact)
			}
		}
		m, aT, bT := &Multiplier{Workers: 3}, transposed(a), transposed(b)
		for name, multiply := range map[string]func(dst Matrix){
			"Mul":    func(dst Matrix) { m.Mul(dst, a, b) },
			"MulNT":  func(dst Matrix) { m.MulNT(dst, a, bT) },
			"MulTN":  func(dst Matrix) { m.MulTN(dst, aT, b) },
			"MulTT":  func(dst Matrix) { m.MulTT(dst, aT, bT) },
			"Pack":   func(dst Matrix) { Pack(b).Affine(dst, a, nil, asm.Linear) },
			"AddMul": func(dst Matrix) { dst.Zero(); PackT(bT).AddMul(dst, a) },
		} {
			got := randomView(rng, rows, cols)
			if multiply(got); !sameBits(got, want) {
				t.Fatalf("%v: %s differs", shape, name)
			}
		}
		if !sameBits(PackT(b).T().Clone().Unpack(), b) {
			t.Fatalf("%v: packing loses values", shape)
		}
	}
}

func TestAffineAddsBiasBeforeActivation(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	a, b, bias := randomView(rng, 7, 5), randomView(rng, 5, 131), randomView(rng, 1, 131).Row(0)
	got, linear := New(7, 131), New(7, 131)
	Pack(b).Affine(got, a, bias, asm.Tanh)
	new(Multiplier).Mul(linear, a, b)
	for e, v := range got.Data {
		if want := math.Tanh(float64(linear.Data[e] + bias[e%131])); !(math.Abs(float64(v)-want) < 1e-5) {
			t.Fatalf("element %d is %v, want %v", e, v, want)
		}
	}
}

func TestSkippingZerosAndTakingOneRowChangeNoBit(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	const rows, depth, cols = 27, 1100, leastSparseCols + 3
	p, bias := Pack(randomView(rng, depth, cols)), randomView(rng, 1, cols).Row(0)
	for _, density := range []float64{0.05, 1} {
		a, want, got := randomView(rng, rows, depth).Clone(), New(rows, cols), New(rows, cols)
		for e := range a.Data {
			if rng.Float64() > density {
				a.Data[e] = 0
			}
		}
		for i := range rows {
			copy(want.Row(i), bias)
		}
		p.AddMul(want, a)
		asm.ReLU.Apply(want.Block(), want.Block())
		if p.Affine(got, a, bias, asm.ReLU); p.WorthSkipping(a) != (density < 1) || !sameBits(got, want) {
			t.Errorf("density %v: Affine differs, or guesses wrongly", density)
		}
		if p.AffineRow(got.Row(0), a.Row(1), bias, asm.ReLU); !slices.Equal(got.Row(0), want.Row(1)) {
			t.Errorf("density %v: AffineRow differs", density)
		}
	}
}

func TestMismatchedShapesPanic(t *testing.T) {
	for name, misuse := range map[string]func(){
		"inner":       func() { new(Multiplier).Mul(New(2, 2), New(2, 3), New(2, 2)) },
		"destination": func() { new(Multiplier).MulNT(New(2, 3), New(2, 3), New(2, 3)) },
		"packed":      func() { Pack(New(2, 2)).AddMul(New(1, 2), New(1, 3)) },
		"row": func() {
			p := Pack(New(2, 2))
			p.AffineRow(make([]float32, 2), make([]float32, 3), make([]float32, 2), asm.Linear)
		},
		"view":   func() { New(2, 2).View(1, 1, 2, 1) },
		"values": func() { Of(2, 2, make([]float32, 3)) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			misuse()
		})
	}
}

func BenchmarkProduct(b *testing.B) {
	rng := rand.New(rand.NewPCG(5, 6))
	for _, s := range [][3]int{{128, 784, 1000}, {128, 1000, 784}, {784, 128, 1000}, {1024, 1024, 1024}, {784, 8192, 784}, {64, 32, 16}} {
		x, y, dst := randomView(rng, s[0], s[1]).Clone(), randomView(rng, s[1], s[2]).Clone(), New(s[0], s[2])
		xT, yT, m := transposed(x), transposed(y), new(Multiplier)
		for _, form := range []struct {
			name string
			run  func()
		}{{"NN", func() { m.Mul(dst, x, y) }}, {"NT", func() { m.MulNT(dst, x, yT) }}, {"TN", func() { m.MulTN(dst, xT, y) }}} {
			b.Run(fmt.Sprintf("%s/%dx%dx%d", form.name, s[0], s[1], s[2]), func(b *testing.B) {
				for b.Loop() {
					form.run()
				}
				b.ReportMetric(2*float64(s[0])*float64(s[1]*s[2])*float64(b.N)/float64(b.Elapsed()), "GFLOP/s")
			})
		}
	}
}
