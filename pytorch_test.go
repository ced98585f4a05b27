package pangolin_test

import (
	"bytes"
	"errors"
	"maps"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/io/npy"
	"github.com/pangolin-ml/pangolin/io/safetensors"
)

var pytorchActivations = map[string][]ae.Activation{
	"lopsided": {ae.ReLU, ae.Tanh, ae.Linear, ae.Softplus, ae.Linear},
	"deep":     {ae.Tanh, ae.Tanh, ae.Tanh, ae.Tanh, ae.Tanh, ae.Tanh},
	"bare":     {ae.Sigmoid, ae.Linear},
}

// fromPyTorch returns a file that testdata/pytorch/make.py wrote, and its tensors.
func fromPyTorch(t *testing.T, name string) ([]byte, map[string]safetensors.Tensor) {
	file, err := os.ReadFile("testdata/pytorch/" + name + ".safetensors")
	if err != nil {
		t.Fatal(err)
	}
	f, err := safetensors.Decode(file)
	if err != nil {
		t.Fatal(err)
	}
	return file, f.Tensors
}

func TestImportMatchesPyTorch(t *testing.T) {
	_, expected := fromPyTorch(t, "expected")
	for name, activations := range pytorchActivations {
		t.Run(name, func(t *testing.T) {
			check := func(err error) {
				if t.Helper(); err != nil {
					t.Fatal(err)
				}
			}
			file, tensors := fromPyTorch(t, name)
			imported, err := pangolin.Import(file, pangolin.ImportConfig{Stack: ae.Stack{Activations: activations}})
			check(err)
			saved, err := imported.MarshalBinary()
			check(err)
			m, err := pangolin.Load(saved)
			check(err)

			var array bytes.Buffer
			w, err := npy.NewWriter[float64](&array, expected[name+".rows"].Shape...)
			check(errors.Join(err, w.Write(expected[name+".rows"].Float64s()), w.Close()))
			rows, err := dataset.Read(&array, m.ReadOptions(dataset.Options{}))
			check(err)

			compare := func(what string, got *dataset.Data, units []float64) {
				want := expected[name+"."+what].Float64s()
				if len(want) != got.X.Rows*got.X.Cols {
					t.Fatalf("the %s are %d×%d", what, got.X.Rows, got.X.Cols)
				}
				for k, v := range want {
					i, j := k/got.X.Cols, k%got.X.Cols
					if !(math.Abs(got.At(i, j)-v) <= 1e-4*units[j%len(units)]) {
						t.Errorf("%s, row %d, column %d: got %v, and PyTorch %v", what, i, j, got.At(i, j), v)
					}
				}
			}
			var codes, reconstructions dataset.Data
			codes.X.Resize(rows.X.Rows, m.CodeWidth())
			check(m.EncodeBatch(t.Context(), codes.X, rows))
			compare("codes", &codes, []float64{1})

			switch err := m.ReconstructBatch(t.Context(), &reconstructions, rows); name {
			case "bare":
				if !errors.Is(err, pangolin.ErrKind) {
					t.Errorf("reconstructing without a decoder gave %v", err)
				}
			case "lopsided":
				check(err)
				compare("reconstructions", &reconstructions, tensors["std"].Float64s())
			default:
				check(err)
				compare("reconstructions", &reconstructions, []float64{1})
			}
			if err := m.Sample(t.Context(), &reconstructions, 1, pangolin.SampleConfig{}); !errors.Is(err, pangolin.ErrKind) {
				t.Errorf("sampling gave %v", err)
			}
		})
	}
}

func TestImportRefuses(t *testing.T) {
	type tensors = map[string]safetensors.Tensor
	zeros := func(n int) safetensors.Tensor { return safetensors.FromFloat32s(make([]float32, n), n) }
	two := pytorchActivations["bare"]
	for _, tt := range []struct {
		edits    tensors
		config   pangolin.ImportConfig
		want     error
		mentions string
	}{
		{nil, pangolin.ImportConfig{Stack: ae.Stack{Activations: two[:1]}}, pangolin.ErrConfig, `"0" (5 to 6), "2" (6 to 3)`},
		{nil, pangolin.ImportConfig{Stack: ae.Stack{Layers: []string{"2", "0"}}}, pangolin.ErrConfig, "in order"},
		{nil, pangolin.ImportConfig{Stack: ae.Stack{Layers: []string{"fc"}}}, pangolin.ErrConfig, `"fc"`},
		{nil, pangolin.ImportConfig{Stack: ae.Stack{EncoderLayers: 1}}, pangolin.ErrConfig, "input's width"},
		{nil, pangolin.ImportConfig{Columns: []string{"a"}}, pangolin.ErrShape, "1 names"},
		{tensors{"1.weight": zeros(6), "1.running_mean": zeros(6)}, pangolin.ImportConfig{}, pangolin.ErrKind, "fuse_linear_bn_eval"},
		{tensors{"norm.weight": zeros(6)}, pangolin.ImportConfig{}, pangolin.ErrKind, "norm.weight"},
		{tensors{"0.weight": {DType: safetensors.I8, Shape: []int{6, 1}, Data: make([]byte, 6)}}, pangolin.ImportConfig{}, pangolin.ErrKind, "quantised"},
		{tensors{"2.bias": zeros(4)}, pangolin.ImportConfig{}, pangolin.ErrShape, "4 biases"},
		{tensors{"2.bias": safetensors.FromFloat64s([]float64{0, 1e300, 0}, 3)}, pangolin.ImportConfig{}, pangolin.ErrValue, "finite"},
		{tensors{"mean": zeros(2)}, pangolin.ImportConfig{}, pangolin.ErrShape, "5 inputs"},
		{tensors{"std": zeros(5)}, pangolin.ImportConfig{}, pangolin.ErrValue, "std of 0"},
	} {
		_, edited := fromPyTorch(t, "bare")
		maps.Copy(edited, tt.edits)
		file, err := (&safetensors.File{Tensors: edited}).Encode()
		if err != nil {
			t.Fatal(err)
		}
		if tt.config.Stack.Activations == nil {
			tt.config.Stack.Activations = two
		}
		if _, err := pangolin.Import(file, tt.config); !errors.Is(err, tt.want) || !strings.Contains(err.Error(), tt.mentions) {
			t.Errorf("got %v; want %v, mentioning %s", err, tt.want, tt.mentions)
		}
	}
	if _, err := pangolin.Import([]byte("PK\x03\x04 a pickle"), pangolin.ImportConfig{}); !errors.Is(err, pangolin.ErrDamaged) || !strings.Contains(err.Error(), "save_file") {
		t.Errorf("what torch.save wrote gave %v", err)
	}
}
