package fuzz

import (
	"os"
	"testing"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/ae"
)

// FuzzImport requires that PyTorch's file is refused by name, or gives a model that
// answers and loads. It then edits the estimator's own file, to reach its loader.
func FuzzImport(f *testing.F) {
	for name, activations := range map[string]string{"lopsided": "\x04\x03\x01\x05\x01", "deep": "\x03\x03\x03\x03\x03\x03", "bare": "\x02\x01"} {
		header, body := headerAndBody(must(os.ReadFile("../testdata/pytorch/" + name + ".safetensors"))(f))
		f.Add(header, body, []byte(activations), int8(0), []byte(nil))
	}
	f.Fuzz(func(t *testing.T, header string, body, activations []byte, encoderLayers int8, edits []byte) {
		file := safetensorsFile(header, body)
		defer boundMemory(t, len(file))()
		stack := ae.Stack{EncoderLayers: int(encoderLayers)}
		for _, a := range activations {
			stack.Activations = append(stack.Activations, ae.Activation(a))
		}
		m, err := pangolin.Import(file, pangolin.ImportConfig{Stack: stack})
		if isAny(err, pangolin.ErrDamaged, pangolin.ErrKind, pangolin.ErrConfig, pangolin.ErrShape, pangolin.ErrValue) {
			return
		}
		m = must(pangolin.Load(must(must(m, err)(t).MarshalBinary())(t)))(t)
		checkImported(t, m.AutoEncoder())

		switch loaded, err := ae.Load(reseal(edited(must(m.AutoEncoder().MarshalBinary())(t), edits))); {
		case err == nil:
			checkImported(t, loaded)
		case !isAny(err, pangolin.ErrDamaged, pangolin.ErrNewer, pangolin.ErrKind):
			t.Fatalf("an error of no known kind: %v", err)
		}
	})
}

func checkImported(t *testing.T, m *ae.Model) {
	x, code := make([]float32, m.Width()), make([]float32, m.CodeWidth())
	for _, err := range []error{m.Encode(code, x), m.Decode(x, code), m.Reconstruct(x, x)} {
		if err != nil && !isAny(err, pangolin.ErrValue, pangolin.ErrKind) {
			t.Fatal(err)
		}
	}
}
