package fuzz

import (
	"encoding/binary"
	"errors"
	"reflect"
	"testing"

	"github.com/pangolin-ml/pangolin/io/safetensors"
)

func safetensorsFile(header string, body []byte) []byte {
	return append(append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...), body...)
}

// headerAndBody undoes safetensorsFile.
func headerAndBody(file []byte) (string, []byte) {
	end := 8 + binary.LittleEndian.Uint64(file)
	return string(file[8:end]), file[end:]
}

func FuzzSafetensors(f *testing.F) {
	f.Add(`{"__metadata__":{"k":"v"},"a":{"dtype":"F16","shape":[1,2],"data_offsets":[0,4]}}`, []byte("abcd"))
	f.Add(`{"a":{"dtype":"U8","shape":[],"data_offsets":[0,1]},"b":{"dtype":"F64","shape":[0,9],"data_offsets":[1,1]}}`, []byte("a"))
	f.Fuzz(func(t *testing.T, header string, body []byte) {
		for _, data := range [][]byte{safetensorsFile(header, body), body} {
			file, err := safetensors.Decode(data)
			if errors.Is(err, safetensors.ErrFormat) || errors.Is(err, safetensors.ErrType) {
				continue
			} else if err != nil {
				t.Fatal(err)
			}
			for name, tensor := range file.Tensors {
				n := 1
				for _, length := range tensor.Shape {
					n *= length
				}
				if got := len(tensor.Float32s()); got != n {
					t.Fatalf("%q has %d values for shape %v", name, got, tensor.Shape)
				}
			}
			if data, err = file.Encode(); err != nil {
				t.Fatal(err)
			}
			if again, err := safetensors.Decode(data); err != nil || !reflect.DeepEqual(again.Tensors, file.Tensors) {
				t.Fatalf("encoded %v, and decoded %v, %v", file, again, err)
			}
		}
	})
}
