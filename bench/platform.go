package main

import "cmp"

// A platform is how a line's processes are built and started. The zero one gives each side the whole machine.
type platform struct {
	suffix string // of the line's name
	tier   string // the kernels that must be in use, if it matters

	env, peerEnv []string

	// If these are set, the line runs in another build of this program.
	tags     string
	buildEnv []string
}

var (
	oneCore = platform{suffix: "one-core", env: []string{"GOMAXPROCS=1"}, peerEnv: []string{"BENCH_CORES=1", "OMP_NUM_THREADS=1"}}
	avx2    = platform{
		suffix: "avx2", tier: "avx2", env: []string{"GODEBUG=cpu.avx512f=off"},
		peerEnv: []string{"OPENBLAS_CORETYPE=Haswell", "ATEN_CPU_CAPABILITY=avx2", "ONEDNN_MAX_CPU_ISA=AVX2", "FAISS_OPT_LEVEL=avx2"},
	}
	// plainGo has no assembly of ours or of gonum's, as on 32-bit ARM.
	plainGo = platform{suffix: "plain-go", tier: "go", tags: "purego,noasm"}
	// withGoMLX turns on the experiment that GoMLX's AVX-512 code needs.
	withGoMLX = platform{suffix: "gomlx", tags: "gomlx", buildEnv: []string{"GOEXPERIMENT=simd"}}
)

// on returns the line as measured on another platform.
func (l line) on(p platform) line {
	l.name, l.platform = l.name+"/"+p.suffix, p
	return l
}

// peers names the peer server that the platform needs.
func (p platform) peers() string { return cmp.Or(p.suffix, "whole") }
