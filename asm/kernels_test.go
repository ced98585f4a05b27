package asm

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// A kernelCase states a kernel in float64. Its layout has a letter for each
// operand: b for a block, c for one value a column and r for one a row. The
// reference gets one element of each operand, and updates those that are written.
type kernelCase struct {
	name      string
	layout    string
	run       func(o []Block)
	reference func(v []float64)
}

func sigmoid64(x float64) float64  { return 1 / (1 + math.Exp(-x)) }
func softplus64(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) }

// Operands lie in (0.05, 0.95), which suits every kernel. Functions have their own tests.
var kernelCases = []kernelCase{
	{"Copy", "bb", func(o []Block) { Copy(o[0], o[1]) }, func(v []float64) { v[0] = v[1] }},
	{"Mul", "bbb", func(o []Block) { Mul(o[0], o[1], o[2]) }, func(v []float64) { v[0] = v[1] * v[2] }},
	{"Mul in place", "bb", func(o []Block) { Mul(o[0], o[0], o[1]) }, func(v []float64) { v[0] *= v[1] }},
	{"AddMul", "bbb", func(o []Block) { AddMul(o[0], o[1], o[2]) }, func(v []float64) { v[0] += v[1] * v[2] }},
	{"Combine", "bbb", func(o []Block) { Combine(o[0], 2, o[1], -3, o[2]) }, func(v []float64) { v[0] = 2*v[1] - 3*v[2] }},
	{"ScaleRows", "bbr", func(o []Block) { ScaleRows(o[0], o[1], o[2].Data) }, func(v []float64) { v[0] = v[1] * v[2] }},
	{"ScaleColumns", "bbc", func(o []Block) { ScaleColumns(o[0], o[1], o[2].Data) }, func(v []float64) { v[0] = v[1] * v[2] }},
	{"ShiftScale", "bbcc", func(o []Block) { ShiftScale(o[0], o[1], o[2].Data, o[3].Data) }, func(v []float64) { v[0] = (v[1] - v[2]) * v[3] }},
	{"ScaleShift", "bbcc", func(o []Block) { ScaleShift(o[0], o[1], o[2].Data, o[3].Data) }, func(v []float64) { v[0] = v[1]*v[2] + v[3] }},
	{"AddColumnSums", "cb", func(o []Block) { AddColumnSums(o[0].Data, o[1]) }, func(v []float64) { v[0] += v[1] }},
	{"AddColumnSquares", "cb", func(o []Block) { AddColumnSquares(o[0].Data, o[1]) }, func(v []float64) { v[0] += v[1] * v[1] }},
	{"AddWeightedSquares", "cbr", func(o []Block) { AddWeightedSquares(o[0].Data, o[1], o[2].Data) }, func(v []float64) { v[0] += v[2] * v[1] * v[1] }},
	{"AddRowDots", "rbb", func(o []Block) { AddRowDots(o[0].Data, o[1], o[2]) }, func(v []float64) { v[0] += v[1] * v[2] }},
	{"MarkNonFinite", "rb", func(o []Block) { MarkNonFinite(o[0].Data, o[1]) }, func(v []float64) {}},
	{"AddExcess", "rb", func(o []Block) { AddExcess(o[0].Data, o[1], 0.25, 0.5) }, func(v []float64) { v[0] += max(0, 0.25-v[1], v[1]-0.5) }},
	{"Exp", "bb", func(o []Block) { Exp(o[0], o[1]) }, func(v []float64) { v[0] = math.Exp(v[1]) }},
	{"Log", "bb", func(o []Block) { Log(o[0], o[1]) }, func(v []float64) { v[0] = math.Log(v[1]) }},
	{"Sigmoid", "bb", func(o []Block) { Sigmoid.Apply(o[0], o[1]) }, func(v []float64) { v[0] = sigmoid64(v[1]) }},
	{"Tanh", "bb", func(o []Block) { Tanh.Apply(o[0], o[1]) }, func(v []float64) { v[0] = math.Tanh(v[1]) }},
	{"ReLU", "bb", func(o []Block) { ReLU.Apply(o[0], o[1]) }, func(v []float64) { v[0] = v[1] }},
	{"Softplus", "bb", func(o []Block) { Softplus.Apply(o[0], o[1]) }, func(v []float64) { v[0] = softplus64(v[1]) }},
	{"Linear slope", "bb", func(o []Block) { Linear.Slope(o[0], o[1]) }, func(v []float64) { v[0] = 1 }},
	{"Sigmoid slope", "bb", func(o []Block) { Sigmoid.Slope(o[0], o[1]) }, func(v []float64) { v[0] = v[1] * (1 - v[1]) }},
	{"Tanh slope", "bb", func(o []Block) { Tanh.Slope(o[0], o[1]) }, func(v []float64) { v[0] = 1 - v[1]*v[1] }},
	{"ReLU slope", "bb", func(o []Block) { ReLU.Slope(o[0], o[1]) }, func(v []float64) { v[0] = 1 }},
	{"Softplus slope", "bb", func(o []Block) { Softplus.Slope(o[0], o[1]) }, func(v []float64) { v[0] = 1 - math.Exp(-v[1]) }},
	{"Backward", "bbbbb", func(o []Block) { Sigmoid.Backward(o[0], o[1], o[2], o[3], o[4]) },
		func(v []float64) { v[0] = v[4]*v[1] + v[4]*(1-2*v[3])*v[2] }},
	{"AddJacobianNorms", "rbc", func(o []Block) { AddJacobianNorms(o[0].Data, o[1], o[2].Data) }, func(v []float64) { v[0] += v[1] * v[1] * v[2] }},
	{"AddJacobianGradient", "bbcr", func(o []Block) { AddJacobianGradient(o[0], o[1], o[2].Data, o[3].Data) },
		func(v []float64) { v[0] += v[1] * v[2] * v[3] }},
	{"SquaredError", "rbbb", func(o []Block) { SquaredError(o[0].Data, o[1], o[2], o[3]) }, func(v []float64) {
		v[0] += (v[2] - v[3]) * (v[2] - v[3])
		v[1] = 2 * (v[2] - v[3])
	}},
	{"CrossEntropy", "rbbb", func(o []Block) { CrossEntropy(o[0].Data, o[1], o[2], o[3]) }, func(v []float64) {
		p := sigmoid64(v[2])
		v[0] -= v[3]*math.Log(p) + (1-v[3])*math.Log(1-p)
		v[1] = p - v[3]
	}},
	{"Momentum", "bbbc", func(o []Block) { Momentum(o[0], o[1], o[2], o[3].Data, 0.5, 0.9, 0.1) }, func(v []float64) {
		v[1] = 0.9*v[1] + 0.5*v[2] + v[3]*v[0]
		v[0] -= 0.1 * v[1]
	}},
	{"Adam", "bbbbc", func(o []Block) { Adam(o[0], o[1], o[2], o[3], o[4].Data, 0.5, 0.1, 0.01, 0.2, 0.03) }, func(v []float64) {
		g := 0.5*v[3] + v[4]*v[0]
		v[1], v[2] = 0.9*v[1]+0.1*g, 0.99*v[2]+0.01*g*g
		v[0] -= 0.2 * v[1] / (math.Sqrt(v[2]) + 0.03)
	}},
}

// check runs the kernel on guarded operands, and compares every operand with the reference's.
func (k kernelCase) check(t *testing.T, arenas []arena, rng *rand.Rand, p placement, rows, cols, gap int) {
	operands, want := make([]Block, len(k.layout)), make([][]float64, len(k.layout))
	index := func(n, i, j int) int {
		switch k.layout[n] {
		case 'c':
			return j
		case 'r':
			return i
		}
		return i*(cols+gap) + j
	}
	for n, letter := range k.layout {
		shape := map[rune][3]int{'b': {rows, cols, gap}, 'c': {1, cols}, 'r': {1, rows}}[letter]
		operands[n] = arenas[n].place(p, shape[0], shape[1], shape[2], between(rng, 0.05, 0.95))
		for _, v := range operands[n].Data {
			want[n] = append(want[n], float64(v))
		}
	}
	v := make([]float64, len(operands))
	for e := range rows * cols {
		for n := range v {
			v[n] = want[n][index(n, e/cols, e%cols)]
		}
		k.reference(v)
		for n := range v {
			want[n][index(n, e/cols, e%cols)] = v[n]
		}
	}
	k.run(operands)
	for n, o := range operands {
		for i, got := range o.Data {
			if w := want[n][i]; !near(float64(got), w, 1e-5) && !(got != got && w != w) {
				t.Fatalf("%s on %d×%d with gap %d: operand %d has %v at %d, want %v", k.name, rows, cols, gap, n, got, i, w)
			}
		}
	}
}

func TestKernelsAtEveryTail(t *testing.T) {
	arenas := newArenas(t, 5, 1024)
	onEveryTier(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		for _, k := range kernelCases {
			for cols := range 6*Lanes() + 2 {
				k.check(t, arenas, rng, againstLowGuard, 1, cols, 0)
				k.check(t, arenas, rng, againstHighGuard, 2, cols, 0)
				k.check(t, arenas, rng, againstHighGuard, 3, cols, 1)
			}
		}
	})
}

func TestKernelsCutIntoSeveralCalls(t *testing.T) {
	if testing.Short() {
		t.Skip("the cutting is plain Go, alike on all tiers")
	}
	arenas := newArenas(t, 5, 3*callElements)
	rng := rand.New(rand.NewPCG(3, 4))
	for _, k := range kernelCases {
		k.check(t, arenas, rng, againstHighGuard, 2, callElements+5, 1)
		k.check(t, arenas, rng, againstHighGuard, 50, 701, 0)
	}
}

func TestMarkNonFinite(t *testing.T) {
	onEveryTier(t, func(t *testing.T) {
		for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
			for j := range 70 {
				x, marks := zeros(2, 70), make([]float32, 2)
				x.Data[j], x.Data[70+j] = math.MaxFloat32, float32(bad)
				MarkNonFinite(marks, x)
				if marks[0] != 0 || marks[1] == marks[1] {
					t.Fatalf("%v in column %d of row 1 gives marks %v", bad, j, marks)
				}
			}
		}
	})
}

func TestOptimisersNeverLeaveSubnormals(t *testing.T) {
	onEveryTier(t, func(t *testing.T) {
		state := []float32{1, 1e-3, 1e-6, 1, 1e-3}
		part := func(i int) Block { return Row(state[i : i+1]) }
		none, decay := zeros(1, 1), []float32{0.5}
		for step := range 5000 {
			Adam(part(0), part(1), part(2), none, decay, 1, 0.1, 0.1, 0.01, 1)
			Momentum(part(3), part(4), none, decay, 1, 0.9, 0.1)
			for _, v := range state {
				if v != 0 && math.Abs(float64(v)) < 0x1p-126 {
					t.Fatalf("step %d leaves %v", step, state)
				}
			}
		}
	})
}

func TestMisusePanics(t *testing.T) {
	good := zeros(2, 3)
	for name, misuse := range map[string]func(){
		"other shape":     func() { Copy(good, zeros(3, 2)) },
		"short data":      func() { Copy(good, Block{2, 3, 3, good.Data[:5]}) },
		"negative stride": func() { Copy(good, Block{2, 3, -3, good.Data}) },
		"negative shape":  func() { Copy(Block{Rows: -1}, Block{Rows: -1}) },
		"huge stride":     func() { b := Block{5, 1, math.MaxInt/2 + 1, good.Data}; Copy(b, b) },
		"short vector":    func() { AddColumnSums(make([]float32, 2), good) },
		"short keys":      func() { Signs(good, make([]uint32, 1)) },
		"unpadded panel":  func() { Product(good, good, zeros(2, 2), zeros(2, 3)) },
		"wide product":    func() { Product(zeros(1, 128), zeros(1, 128), zeros(1, 1), zeros(1, 128)) },
		"transpose shape": func() { Transpose(good, zeros(2, 3)) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if _, ours := recover().(string); !ours {
					t.Error("no panic from a check")
				}
			}()
			misuse()
		})
	}
}

func TestStackBuffersStayOnTheStack(t *testing.T) {
	allocations := testing.AllocsPerRun(10, func() {
		var a, b, c [16]float32
		Sigmoid.Apply(Row(a[:]), Row(b[:]))
		Product(Row(c[:]), Row(c[:]), Row(a[:1]), Row(b[:]))
		Transpose(Block{4, 4, 4, a[:]}, Block{4, 4, 4, b[:]})
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestAddBytes(t *testing.T) {
	onEveryTier(t, func(t *testing.T) {
		rng, weights := rand.New(rand.NewPCG(5, 0)), [4]float32{0.5, -2, 3, 0.25}
		for cols := range 6*Lanes() + 2 {
			dst, words, want := zeros(1, cols), zeros(1, cols), make([]float32, cols)
			for j := range cols {
				// Some words look like signalling NaNs.
				bits := rng.Uint32() | uint32(j%2)*0x7f800000
				dst.Data[j], words.Data[j], want[j] = 1, math.Float32frombits(bits), 1
				for i, w := range weights {
					want[j] += w * float32(int8(bits>>(8*i)))
				}
			}
			if AddBytes(dst, words, weights[0], weights[1], weights[2], weights[3]); !slices.Equal(dst.Data, want) {
				t.Fatalf("got %v, want %v", dst.Data, want)
			}
		}
	})
}
