// Command _gen writes package asm's kernels. Each is described once, over the
// thin vector layer in isa.go, and comes out as AVX2, AVX-512, NEON and, for
// element-wise kernels, plain Go. Run it with "go generate ./asm".
package main

import (
	"fmt"
	"go/format"
	"log"
	"os"
	"strings"
)

func main() {
	for name, content := range generate() {
		if strings.HasSuffix(name, ".go") {
			formatted, err := format.Source(content)
			if err != nil {
				log.Fatalf("%s: %v", name, err)
			}
			content = formatted
		}
		if err := os.WriteFile(name, content, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

// generate returns the generated files by name.
func generate() map[string][]byte {
	kernels := describeKernels()
	constants := newConstantTable(kernels)
	files := map[string][]byte{}
	for arch, sets := range map[string][]isa{
		"amd64": {newAVX2(), newAVX512()},
		"arm64": {newNEON()},
	} {
		for _, m := range sets {
			out := m.listing()
			out.header("!purego")
			out.printf("#include \"go_asm.h\"\n#include \"textflag.h\"\n")
			emitProducts(m)
			emitTranspose(m)
			emitDots(m)
			emitGaussians(m)
			emitSpheres(m)
			emitMixes(m)
			emitPeak(m)
			emitSearch(m.(searchISA))
			for _, k := range kernels {
				emitElementwise(m, k, constants)
			}
			files[fmt.Sprintf("z_%s_%s.s", strings.ToLower(m.traits().name), arch)] = out.Bytes()
		}
		files["z_dispatch_"+arch+".go"] = dispatchFile(sets, kernels)
	}
	files["z_bf16_amd64.s"], files["z_bf16_amd64.go"] = bf16Files()
	files["z_kernels.go"] = wrapperFile(kernels, constants)
	files["z_twins.go"] = twinFile(kernels)
	files["z_product.go"] = goProductFile()
	return files
}
