package main

import "fmt"

// goTiles are the shapes of the plain Go product's tiles, as rows and columns.
var goTiles = [][2]int{{2, 4}, {2, 1}, {1, 8}, {1, 4}, {1, 1}}

// goProductFile writes the plain Go product's tiles, whose sums must be variables to stay in registers.
func goProductFile() []byte {
	var out source
	out.header("")
	out.printf("package asm\n\nimport \"unsafe\"\n")
	for _, shape := range goTiles {
		writeGoTile(&out, shape[0], shape[1])
	}
	return out.Bytes()
}

// writeGoTile leaves each loop from its middle. If the sums ended the loop, the compiler would
// put them behind all the products and run out of registers, and on ARM emit no multiply-add.
func writeGoTile(out *source, rows, cols int) {
	eachRow := func(format string) {
		for i := range rows {
			out.printf(format+"\n", i)
		}
	}
	eachSum := func(format string) {
		for n := range rows * cols {
			out.printf(format+"\n", n%rows, n/rows)
		}
	}
	row := fmt.Sprintf("(*[%d]float32)", cols)
	const addProduct = "s%d%d += x%[1]d * row[%[2]d]"

	out.printf("\nfunc (p *product) tile%dx%d(i, j int, steps []uint16) {\n", rows, cols)
	out.printf("b, aStep, bStep := p.b.from(0, j).data, p.aStep, p.b.stride\n")
	eachRow("a%d, init%[1]d := p.a.at(i+%[1]d), " + row + "(p.init.from(i+%[1]d, j).data)")
	eachSum("s%d%d := init%[1]d[%[2]d]")

	out.printf("if steps == nil {\nfor left := p.depth; ; b = unsafe.Add(b, bStep) {\nrow := %s(b)\n", row)
	eachRow("x%d := *(*float32)(a%[1]d)")
	eachSum(addProduct)
	out.printf("if left--; left == 0 {\nbreak\n}\n")
	eachRow("a%d = unsafe.Add(a%[1]d, aStep)")

	out.printf("}\n} else if len(steps) > 0 {\nfor n, k := 0, int(steps[0]); ; k = int(steps[n]) {\nrow := %s(unsafe.Add(b, k*bStep))\n", row)
	eachRow("x%d := *(*float32)(unsafe.Add(a%[1]d, k*aStep))")
	eachSum(addProduct)
	out.printf("if n++; uint(n) >= uint(len(steps)) {\nbreak\n}\n}\n}\n")

	eachRow("c%d := " + row + "(p.c.from(i+%[1]d, j).data)")
	eachSum("c%d[%d] = s%[1]d%[2]d")
	out.printf("}\n")
}
