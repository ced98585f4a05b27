package main

import (
	"fmt"

	"github.com/pangolin-ml/pangolin/mat"
)

func productLines() (all []line) {
	ofTraining := []product{
		{"nt", 128, 784, 1000}, {"nt", 125, 781, 997},
		{"nn", 128, 1000, 784}, {"nn", 125, 997, 781},
		{"tn", 1000, 128, 784}, {"tn", 997, 125, 781},
	}
	square := []product{{"nn", 1024, 1024, 1024}, {"nn", 1021, 1019, 1031}}
	for _, p := range ofTraining {
		all = append(all, p.line(1.2))
	}
	for _, p := range square {
		all = append(all, p.line(1))
	}
	for _, p := range append(ofTraining, square...) {
		all = append(all, p.line(1).on(avx2))
	}
	return append(all, square[1].line(1).on(oneCore))
}

// A product multiplies an m×k matrix by a k×n one. Its form is "nn", "nt" or
// "tn", where t marks an operand that is stored transposed.
type product struct {
	form    string
	m, k, n int
}

func (p product) String() string { return fmt.Sprintf("%s/%dx%dx%d", p.form, p.m, p.k, p.n) }

// contest returns our side of the product, and its operands as they are stored.
func (p product) contest(target float64) (c contest, a, b mat.Matrix) {
	var multiplier mat.Multiplier
	multiply, dst := multiplier.Mul, mat.New(p.m, p.n)
	a, b = randomRows(p.m, p.k), randomRows(p.k, p.n)
	switch p.form {
	case "tn":
		multiply, a = multiplier.MulTN, mat.Of(p.k, p.m, a.Data)
	case "nt":
		multiply, b = multiplier.MulNT, mat.Of(p.n, p.k, b.Data)
	}
	multiply(dst, a, b)
	flops := 2 * float64(p.m) * float64(p.k) * float64(p.n)
	return contest{
		ours:   func() error { multiply(dst, a, b); return nil },
		unit:   gigaflops(flops),
		target: target, flops: flops,
		check: checksum(dst), tolerance: 1e-5,
	}, a, b
}

func (p product) line(target float64) line {
	return line{name: fmt.Sprint("sgemm/", p), measure: func(r run) (row, error) {
		c, a, b := p.contest(target)
		c.peer = script{module: "gemm", args: args{"form": p.form, "a": a, "b": b}}
		return r.hold(c)
	}}
}
