package main

import (
	"fmt"
	"slices"
	"strings"
)

// symbol names a kernel's form for one tier, or its number if tier is "Kernel".
func symbol(k *kernel, tier string) string { return strings.ToLower(k.name[:1]) + k.name[1:] + tier }

func (p *param) goType() string {
	switch {
	case p.layout == block:
		return "Block"
	case p.layout == scalar:
		return "float32"
	case p.integer:
		return "[]uint32"
	}
	return "[]float32"
}

// wrapperFile writes each kernel's length-checked function.
func wrapperFile(kernels []*kernel, constants *constantTable) []byte {
	var out source
	out.header("")
	out.printf("package asm\n\nconst (\n")
	for i, k := range kernels {
		out.printf("%s kernel = %d\n", symbol(k, "Kernel"), i)
	}
	out.printf(")\n")
	for _, k := range kernels {
		writeWrapper(&out, k)
	}
	out.printf("\n//lint:ignore U1000 Assembly reads it.\nvar constants = [...]uint32{")
	for line := range slices.Chunk(constants.bits, 8) {
		out.printf("\n")
		for _, bits := range line {
			out.printf("0x%08x, ", bits)
		}
	}
	out.printf("\n}\n")
	return out.Bytes()
}

func writeWrapper(out *source, k *kernel) {
	shape := k.params[slices.IndexFunc(k.params, func(p *param) bool { return p.layout == block })].name
	var signature, operands, scalars []string
	blocksOnly := true
	for i, p := range k.params {
		if i+1 < len(k.params) && k.params[i+1].goType() == p.goType() {
			signature = append(signature, p.name)
		} else {
			signature = append(signature, p.name+" "+p.goType())
		}
		access := map[bool]string{false: "reads", true: "writes"}[p.written]
		switch p.layout {
		case block:
			operands = append(operands, fmt.Sprintf("%s.operand(rows, cols, %s)", p.name, access))
		case perColumn:
			operands = append(operands, fmt.Sprintf("perColumn(%s, cols, %s)", p.name, access))
		case perRow:
			operands = append(operands, fmt.Sprintf("perRow(%s, rows, %s)", p.name, access))
		case scalar:
			scalars = append(scalars, p.name)
		}
		blocksOnly = blocksOnly && (p.layout == block || p.layout == scalar)
	}
	perRowSlots := 0
	for _, p := range k.params {
		if p.layout == perRow {
			perRowSlots |= 1 << p.slot
		}
	}
	out.printf("\n")
	if k.doc != "" {
		out.printf("// %s %s\n", k.name, strings.ReplaceAll(k.doc, "\n", "\n// "))
	}
	out.printf("func %s(%s) {\nrows, cols := %[3]s.Rows, %[3]s.Cols\n", k.name, strings.Join(signature, ", "), shape)
	out.printf("var c call\nc.rows, c.cols, c.count = rows, cols, %d\n", len(operands))
	for i, operand := range operands {
		out.printf("c.operands[%d] = %s\n", i, operand)
	}
	for i, scalar := range scalars {
		out.printf("c.scalars[%d] = %s\n", i, scalar)
	}
	if perRowSlots != 0 {
		out.printf("c.perRow = %#b\n", perRowSlots)
	}
	if blocksOnly {
		out.printf("c.joinRows()\n")
	}
	out.printf("c.run(%s)\n}\n", symbol(k, "Kernel"))
}

// writeSwitch writes the method that runs a kernel on one tier. A table of
// functions would move every caller's buffers to the heap.
func writeSwitch(out *source, kernels []*kernel, tier string) {
	out.printf("\nfunc (c *call) run%s(k kernel) {\nswitch k {\n", tier)
	for _, k := range kernels {
		out.printf("case %s:\n%s(c)\n", symbol(k, "Kernel"), symbol(k, tier))
	}
	out.printf("}\n}\n")
}

func writeProductSwitch(out *source, t traits) {
	out.printf("\nfunc (p *product) run%s(vectors int) {\nswitch vectors {\n", t.name)
	for vectors := 1; vectors <= t.tileVectors; vectors++ {
		out.printf("case %d:\nif p.steps == nil {\n%s(p)\n} else {\n%s(p)\n}\n",
			vectors, productSymbol("product", vectors, t.name), productSymbol("sparse", vectors, t.name))
	}
	out.printf("}\n}\n")
}

func declareProducts(out *source, t traits) {
	for _, form := range productForms {
		for vectors := 1; vectors <= t.tileVectors; vectors++ {
			out.declare(productSymbol(form, vectors, t.name), "product")
		}
	}
}

// dispatchFile declares one architecture's assembly, and picks from it by tier.
func dispatchFile(sets []isa, kernels []*kernel) []byte {
	var out source
	out.header("!purego")
	out.printf("package asm\n")
	byTier := func(signature, fallback string, action func(tier string) string) {
		out.printf("\nfunc %s {\nswitch active {\n", signature)
		for _, m := range sets {
			out.printf("case %s:\n%s\n", m.traits().name, action(m.traits().name))
		}
		out.printf("default:\n%s\n}\n}\n", fallback)
	}
	byTier("(c *call) dispatch(k kernel)", "c.runGo(k)", func(tier string) string { return "c.run" + tier + "(k)" })
	byTier("(p *product) dispatch(vectors int)", "productGo(p, vectors)", func(tier string) string {
		if tier == "AVX512" {
			return "if p.factors == paired {\np.runBF16(vectors)\n} else {\np.runAVX512(vectors)\n}"
		}
		return "p.run" + tier + "(vectors)"
	})
	byTier("(c *call) transpose()", "transposeGo(c)", func(tier string) string { return "transpose" + tier + "(c)" })
	byTier("(c *distanceCall) dispatch()", "distanceGo(c)", func(tier string) string { return "distance" + tier + "(c)" })
	byTier("(c *blockCall) points()", "blockGo(c, 1)", func(tier string) string { return "points" + tier + "(c)" })
	byTier("(c *blockCall) boxes()", "blockGo(c, 2)", func(tier string) string { return "boxes" + tier + "(c)" })
	byTier("(c *flagCall) dispatch()", "flagGo(c)", func(tier string) string { return "flag" + tier + "(c)" })
	byTier("(c *gaussiansCall) dispatch()", "gaussiansGo(c)", func(tier string) string { return "gaussians" + tier + "(c)" })
	byTier("(c *spheresCall) dispatch()", "spheresGo(c)", func(tier string) string { return "spheres" + tier + "(c)" })
	byTier("(c *mixesCall) dispatch()", "mixesGo(c)", func(tier string) string { return "mixes" + tier + "(c)" })
	byTier("(t *dotTile) dispatch()", "dotsGo(t)", func(tier string) string { return "dots" + tier + "(t)" })
	byTier("(c *call) peak()", "peakGo(c)", func(tier string) string { return "peak" + tier + "(c)" })

	out.printf("\nvar geometries = [...]geometry{\nGo: goGeometry,\n")
	for _, m := range sets {
		t := m.traits()
		out.printf("%s: {lanes: %d, tileRows: %d, tileVectors: %d, transposeSide: %d},\n", t.name, t.lanes, t.tileHeights[0], t.tileVectors, t.transposeSide)
	}
	out.printf("}\n")

	declare := out.declare
	for _, m := range sets {
		t := m.traits()
		writeSwitch(&out, kernels, t.name)
		writeProductSwitch(&out, t)
		declareProducts(&out, t)
		declare("transpose"+t.name, "call")
		declare("dots"+t.name, "dotTile")
		declare("gaussians"+t.name, "gaussiansCall")
		declare("spheres"+t.name, "spheresCall")
		declare("mixes"+t.name, "mixesCall")
		declare("peak"+t.name, "call")
		declareSearch(m.(searchISA), declare)
		for _, k := range kernels {
			declare(symbol(k, t.name), "call")
		}
	}
	return out.Bytes()
}
