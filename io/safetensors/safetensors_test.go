package safetensors_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/io/safetensors"
)

func file(header, body string) []byte {
	return append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header+body...)
}

func TestEncode(t *testing.T) {
	f := safetensors.File{
		Metadata: map[string]string{"k": "v"},
		Tensors: map[string]safetensors.Tensor{
			"a": safetensors.FromFloat32s([]float32{1.5}, 1, 1),
			"b": safetensors.FromFloat64s([]float64{-2}),
		},
	}
	want := file(`{"__metadata__":{"k":"v"},"a":{"dtype":"F32","shape":[1,1],"data_offsets":[8,12]},`+
		`"b":{"dtype":"F64","shape":[],"data_offsets":[0,8]}}  `, "\x00\x00\x00\x00\x00\x00\x00\xc0\x00\x00\xc0\x3f")
	if got, err := f.Encode(); !bytes.Equal(got, want) {
		t.Errorf("got  %q, %v\nwant %q", got, err, want)
	}
	f.Tensors["a"] = safetensors.FromFloat32s([]float32{1.5}, 2)
	if _, err := f.Encode(); !errors.Is(err, safetensors.ErrFormat) {
		t.Errorf("a wrong shape gave %v", err)
	}
}

func TestDecodeNarrowTypes(t *testing.T) {
	for dtype, want := range map[string]float32{"F16": -1.9375, "BF16": -1.5, "I16": -16448, "U16": 49088} {
		f, err := safetensors.Decode(file(`{"t":{"dtype":"`+dtype+`","shape":[1],"data_offsets":[0,2]}}`, "\xc0\xbf"))
		if err != nil {
			t.Fatal(err)
		}
		if got := f.Tensors["t"].Float32s(); !slices.Equal(got, []float32{want}) {
			t.Errorf("%s: got %v, want %v", dtype, got, want)
		}
	}
}

func TestDecodeRefuses(t *testing.T) {
	const first = `"a":{"dtype":"U8","shape":[2],"data_offsets":[0,2]}`
	for why, data := range map[string][]byte{
		"empty":        nil,
		"long header":  []byte("\xff\xff\xff\xff\xff\xff\xff\xff{}"),
		"cut":          file("{"+first+"}", "x"),
		"unused bytes": file("{"+first+"}", "xyz"),
		"overlap":      file("{"+first+`,"b":{"dtype":"U8","shape":[1],"data_offsets":[1,2]}}`, "xy"),
		"overflow":     file(`{"a":{"dtype":"U8","shape":[65536,65536,65536,65536],"data_offsets":[0,0]}}`, ""),
		"negative":     file(`{"a":{"dtype":"U8","shape":[-1,-1],"data_offsets":[0,1]}}`, "x"),
		"no offsets":   file(`{"a":{"dtype":"U8","shape":[0]}}`, ""),
		"a name twice": file(`{"a":{"dtype":"I16","shape":[1],"data_offsets":[0,2]},`+first+"}", "xy"),
		"never closed": file("{"+first, "xy"),
		"closed badly": file("{"+first+"]", "xy"),
		"spare comma":  file("{"+first+",}", "xy"),
		"text after":   file("{"+first+"}{}", "xy"),
		"metadata":     file(`{"__metadata__":{"k":1}}`, ""),
	} {
		if _, err := safetensors.Decode(data); !errors.Is(err, safetensors.ErrFormat) {
			t.Errorf("%s: got %v", why, err)
		}
	}
	if _, err := safetensors.Decode(file(`{"a":{"dtype":"C64","shape":[0],"data_offsets":[0,0]}}`, "")); !errors.Is(err, safetensors.ErrType) {
		t.Errorf("unknown type: got %v", err)
	}
}
