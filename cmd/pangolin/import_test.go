package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/pangolin-ml/pangolin/io/safetensors"
)

func TestImportedModelReconstructsAndDetects(t *testing.T) {
	t.Chdir(t.TempDir())
	// These layers project on the line b = a, once b is scaled down by 10.
	weights, err := (&safetensors.File{Tensors: map[string]safetensors.Tensor{
		"encode.weight": safetensors.FromFloat32s([]float32{0.5, 0.5}, 1, 2),
		"decode.weight": safetensors.FromFloat32s([]float32{1, 1}, 2, 1),
		"std":           safetensors.FromFloat32s([]float32{1, 10}, 2),
	}}).Encode()
	must(t, err)
	writeFile(t, "net", string(weights))
	checkMistakes(t, []mistake{
		{"import net -o m", exitUsage, `"encode" (2 to 1), "decode" (1 to 2)`},
		{"import net -activations linear,gelu -o m", exitUsage, "gelu"},
		{"import net -activations linear,linear -o net", exitUsage, "would replace"},
	})
	if out := succeed(t, "import net -activations linear,linear -columns a,b -o m"); !strings.Contains(out, "decode: 1 to 2, linear") {
		t.Errorf("it printed\n%s", out)
	}

	writeFile(t, "new.csv", "B,a\n20,2\n40,0\n")
	if header, values := parseTable(t, succeed(t, "reconstruct m new.csv")); header != "a,b" || !slices.Equal(values, []float32{2, 20, 2, 20}) {
		t.Errorf("got %s and %v", header, values)
	}

	normal := "a,b\n"
	for i := range 200 {
		normal += fmt.Sprintf("%v,%v\n", float64(i)/50, float64(i)/5+math.Sin(float64(i)))
	}
	writeFile(t, "normal.csv", normal)
	succeed(t, "train detector normal.csv -on m -o detector")
	var flags []string
	for line := range strings.Lines(succeed(t, "score detector new.csv")) {
		flags = append(flags, strings.Split(line, ",")[1])
	}
	if !slices.Equal(flags, []string{"anomaly", "0", "1"}) {
		t.Errorf("the flags are %q", flags)
	}
}
