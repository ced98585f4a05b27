package main

import (
	"fmt"
	"runtime"
	"sync"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/mat"
)

// A product multiplies an m×k matrix by a k×n one. Its form is "nn", "nt" or
// "tn", where t marks an operand that is stored transposed.
type product struct {
	form    string
	m, k, n int
}

func (p product) line(target float64) line {
	return line{
		name:    fmt.Sprintf("sgemm/%s/%dx%dx%d", p.form, p.m, p.k, p.n),
		measure: func(r run) (row, error) { return p.measure(r, target) },
	}
}

// avx2Line holds both sides to AVX2.
func (p product) avx2Line(target float64) line {
	return line{
		name: fmt.Sprintf("avx2/%s/%dx%dx%d", p.form, p.m, p.k, p.n),
		avx2: true,
		measure: func(r run) (row, error) {
			if asm.Active().String() != "avx2" {
				return row{}, notRun("this processor has no AVX2")
			}
			return p.measure(r, target, "OPENBLAS_CORETYPE=Haswell")
		},
	}
}

func (p product) measure(r run, target float64, peerEnv ...string) (row, error) {
	var multiplier mat.Multiplier
	multiply, transA, transB := multiplier.Mul, blas.NoTrans, blas.NoTrans
	a, b, c := randomRows(p.m, p.k), randomRows(p.k, p.n), mat.New(p.m, p.n)
	switch p.form {
	case "tn":
		multiply, transA, a = multiplier.MulTN, blas.Trans, mat.Of(p.k, p.m, a.Data)
	case "nt":
		multiply, transB, b = multiplier.MulNT, blas.Trans, mat.Of(p.n, p.k, b.Data)
	}
	multiply(c, a, b)

	flops := 2 * float64(p.m) * float64(p.k) * float64(p.n)
	gonum := aside{
		call: func() error { blas32.Gemm(transA, transB, 1, general(a), general(b), 0, general(c)); return nil },
		note: func(_, rate float64) string { return "gonum " + gigaflops(flops)(rate) },
	}
	return r.hold(contest{
		ours:   func() error { multiply(c, a, b); return nil },
		peer:   script{"gemm", args{"form": p.form, "a": a, "b": b}, peerEnv},
		unit:   gigaflops(flops),
		target: target,
		check:  checksum(c), tolerance: 1e-5,
		asides: []aside{gonum, fmaPeak(flops)},
	})
}

func general(m mat.Matrix) blas32.General {
	return blas32.General{Rows: m.Rows, Cols: m.Cols, Stride: m.Stride, Data: m.Data}
}

// fmaPeak runs bare multiply-adds on every core, and notes what share of their
// rate we reach, given the flops in one of our calls.
func fmaPeak(flops float64) aside {
	const rounds, repeats = 10_000, 200 // milliseconds in all, which hides the goroutines' start
	cores := runtime.GOMAXPROCS(0)
	peakFlops := asm.PeakFMA(rounds) * repeats * float64(cores)
	return aside{
		call: func() error {
			var group sync.WaitGroup
			for range cores {
				group.Add(1)
				go func() {
					defer group.Done()
					for range repeats {
						asm.PeakFMA(rounds)
					}
				}()
			}
			group.Wait()
			return nil
		},
		note: func(ourRate, peakRate float64) string {
			return fmt.Sprintf("%.0f%% of the FMA peak of %s", 100*ourRate*flops/(peakRate*peakFlops), gigaflops(peakFlops)(peakRate))
		},
	}
}
