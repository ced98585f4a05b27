package fuzz

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/mat"
)

// Package asm tests each kernel's formula, on tame values. These targets hold
// the kernels to their common rules, on any bits in any shape.

// A kernel's layout has a letter for each argument: b for a block, c for one value a column, r for
// one a row, k for a key a row and s for a scalar. Those that it writes are capitals.
type kernel struct {
	name     string
	function any
	layout   string
}

var kernels = []kernel{
	{"Adam", asm.Adam, "BBBbcsssss"},
	{"AddBytes", asm.AddBytes, "Bbssss"},
	{"AddColumnExps", asm.AddColumnExps, "Cbc"},
	{"AddColumnSquares", asm.AddColumnSquares, "Cb"},
	{"AddColumnSums", asm.AddColumnSums, "Cb"},
	{"AddExcess", asm.AddExcess, "Rbss"},
	{"AddGaussian", asm.AddGaussian, "Bbks"},
	{"AddJacobianGradient", asm.AddJacobianGradient, "Bbcr"},
	{"AddJacobianNorms", asm.AddJacobianNorms, "Rbc"},
	{"AddMul", asm.AddMul, "Bbb"},
	{"AddRowDots", asm.AddRowDots, "Rbb"},
	{"AddScaledColumnExps", asm.AddScaledColumnExps, "Cbcs"},
	{"AddSquaredGaps", asm.AddSquaredGaps, "Cbrr"},
	{"AddWeightedSquares", asm.AddWeightedSquares, "Cbr"},
	{"ClampFixed", asm.ClampFixed, "Bbss"},
	{"Combine", asm.Combine, "Bsbsb"},
	{"Copy", asm.Copy, "Bb"},
	{"CrossEntropy", asm.CrossEntropy, "RBbb"},
	{"JacobiAngles", asm.JacobiAngles, "BBbbb"},
	{"LowerToColumnMin", asm.LowerToColumnMin, "Cb"},
	{"MarkNonFinite", asm.MarkNonFinite, "Rb"},
	{"Mask", asm.Mask, "Bbks"},
	{"Momentum", asm.Momentum, "BBbcsss"},
	{"Mul", asm.Mul, "Bbb"},
	{"RaiseToColumnMax", asm.RaiseToColumnMax, "Cb"},
	{"ReLU.Backward", asm.ReLU.Backward, "Bbbbb"},
	{"SaltAndPepper", asm.SaltAndPepper, "Bbccks"},
	{"ScaleColumns", asm.ScaleColumns, "Bbc"},
	{"ScaleRows", asm.ScaleRows, "Bbr"},
	{"ScaleShift", asm.ScaleShift, "Bbcc"},
	{"ShiftScale", asm.ShiftScale, "Bbcc"},
	{"Sigmoid.Backward", asm.Sigmoid.Backward, "Bbbbb"},
	{"Signs", asm.Signs, "Bk"},
	{"Softplus.Slope", asm.Softplus.Slope, "Bb"},
	{"SquaredError", asm.SquaredError, "RBbb"},
	{"SubtractOuter", asm.SubtractOuter, "Brc"},
	{"SubtractOuters", asm.SubtractOuters, "Brcrc"},
	{"SubtractRows", asm.SubtractRows, "Cbr"},
	{"Tanh.Slope", asm.Tanh.Slope, "Bb"},
	{"TurnColumns", asm.TurnColumns, "BBcc"},
}

// functions lists the kernels that promise an error in ulp, for every input.
var functions = []struct {
	name  string
	apply func(dst, x asm.Block)
	exact func(x float64) float64
	ulp   float64
}{
	{"Exp", asm.Exp, math.Exp, 2},
	{"Log", asm.Log, math.Log, 2},
	{"ReLU", asm.ReLU.Apply, func(x float64) float64 { return max(x, 0) }, 0},
	{"Sigmoid", asm.Sigmoid.Apply, func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }, 4},
	{"Softplus", asm.Softplus.Apply, func(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) }, 4},
	{"Tanh", asm.Tanh.Apply, math.Tanh, 4},
}

// A supply fills operands from a fuzzer's values.
type supply struct {
	rng    *rand.Rand
	values []float32
}

// A framed operand is a view of a larger matrix, so that a stray write shows.
type framed struct {
	mat.Matrix
	whole     mat.Matrix
	top, left int
}

func (s supply) framed(rows, cols int) framed {
	left, right := s.rng.IntN(3)/2, s.rng.IntN(3)/2 // often none, since blocks without gaps take a path of their own
	whole := mat.New(rows+2, left+cols+right)
	for i := range whole.Data {
		whole.Data[i] = nearOneOf(s.rng, s.values)
	}
	return framed{whole.View(1, left, rows, cols), whole, 1, left}
}

func (f framed) clone() framed {
	whole := f.whole.Clone()
	return framed{whole.View(f.top, f.left, f.Rows, f.Cols), whole, f.top, f.left}
}

// frameIntact reports whether f differs from what it was only inside the view.
func (f framed) frameIntact(was framed) bool {
	restored := f.clone()
	for i := range f.Rows {
		copy(restored.Row(i), was.Row(i))
	}
	return sameValues(restored.whole.Data, was.whole.Data)
}

// sameValues takes all NaNs as equal.
func sameValues(a, b []float32) bool {
	return slices.EqualFunc(a, b, func(x, y float32) bool { return x == y || x != x && y != y })
}

var kernelSeeds = [][]float32{
	{0.3, -1.7, 4, 0, 0, 0},
	{1, -88.7, 88.7, -104, 1e-3, 17},
	{1, 1, 1, 1, 0, math.MaxFloat32, -math.MaxFloat32, 1e-40, float32(math.Inf(1)), float32(math.Inf(-1)), float32(math.NaN())},
}

func FuzzKernels(f *testing.F) {
	for i, values := range kernelSeeds {
		f.Add(must(binary.Append(nil, binary.LittleEndian, values))(f), uint8(2+i), uint8(1+18*i), uint16(i))
	}
	f.Fuzz(func(t *testing.T, data []byte, height, width uint8, seed uint16) {
		s, rows, cols := supply{rand.New(rand.NewPCG(uint64(seed), 0)), float32s(data)}, 1+int(height)%9, 1+int(width)
		if len(s.values) == 0 {
			return
		}
		for _, k := range kernels {
			k.check(t, s, rows, cols)
		}
		checkFunctions(t, s.framed(rows, cols))
		checkFunctions(t, framed{mat.RowVector(s.values), mat.RowVector(s.values), 0, 0})
	})
}

// check requires that a kernel writes only its results, and gives the same ones in one call as
// row by row. Unless it sums along rows, the first columns must not depend on the others.
func (k kernel) check(t *testing.T, s supply, rows, cols int) {
	var before, whole, pieces []framed
	for _, letter := range strings.ToLower(k.layout) {
		shape := map[rune][2]int{'b': {rows, cols}, 'c': {1, cols}, 'r': {1, rows}, 'k': {1, rows}, 's': {1, 1}}[letter]
		o := s.framed(shape[0], shape[1])
		before, whole, pieces = append(before, o), append(whole, o.clone()), append(pieces, o.clone())
	}
	k.call(whole, 0, rows, cols)
	first := cols
	if !strings.Contains(k.layout, "R") {
		first = 1 + s.rng.IntN(cols)
	}
	for i := range rows {
		k.call(pieces, i, i+1, first)
	}
	for n, letter := range k.layout {
		if written := letter < 'a'; !whole[n].frameIntact(before[n]) || !written && !sameValues(whole[n].whole.Data, before[n].whole.Data) {
			t.Fatalf("%s on %d×%d writes outside its results, in argument %d", k.name, rows, cols, n)
		}
		width := map[rune]int{'B': first, 'C': first, 'R': rows}[letter]
		for i := range whole[n].Rows {
			if a, b := whole[n].Row(i)[:width], pieces[n].Row(i)[:width]; !sameValues(a, b) {
				t.Fatalf("%s on %d×%d, argument %d, row %d:\nin one call %v\nin pieces   %v", k.name, rows, cols, n, i, a, b)
			}
		}
	}
}

// call runs the kernel on the first columns of rows lo to hi.
func (k kernel) call(operands []framed, lo, hi, cols int) {
	var args []reflect.Value
	for n, letter := range strings.ToLower(k.layout) {
		var arg any
		switch o := operands[n]; letter {
		case 'b':
			arg = o.View(lo, 0, hi-lo, cols).Block()
		case 'c':
			arg = o.Row(0)[:cols]
		case 'r':
			arg = o.Row(0)[lo:hi]
		case 's':
			arg = o.At(0, 0)
		case 'k':
			var keys []uint32
			for _, v := range o.Row(0)[lo:hi] {
				keys = append(keys, math.Float32bits(v))
			}
			arg = keys
		}
		args = append(args, reflect.ValueOf(arg))
	}
	reflect.ValueOf(k.function).Call(args)
}

func checkFunctions(t *testing.T, x framed) {
	for _, f := range functions {
		y := x.clone()
		if f.apply(y.Block(), y.Block()); !y.frameIntact(x) {
			t.Fatalf("%s writes outside its block", f.name)
		}
		for n := range x.Rows * x.Cols {
			in, got := x.At(n/x.Cols, n%x.Cols), y.At(n/x.Cols, n%x.Cols)
			want := f.exact(float64(in))
			_, exponent := math.Frexp(want)
			// Results under the least normal number may become 0.
			tolerance := max(math.Ldexp(f.ulp, exponent-24), 0x1p-126)
			if !sameValues([]float32{got}, []float32{float32(want)}) && !(math.Abs(float64(got)-want) <= tolerance) {
				t.Fatalf("%s(%v) = %v, want %v", f.name, in, got, want)
			}
		}
	}
}
