package fuzz

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"maps"
	"math"
	"regexp"
	"slices"

	"github.com/pangolin-ml/pangolin/io/safetensors"
)

// reseal corrects a model file's checksum, so that mutations get past it.
func reseal(data []byte) []byte {
	const key, digits = `"checksum":"`, 8
	before, after, _ := bytes.Cut(data, []byte(key))
	if len(after) < digits {
		return data
	}
	head, tail := slices.Concat(before, []byte(key)), after[digits:]
	return slices.Concat(head, fmt.Appendf(nil, "%08x", crc32.ChecksumIEEE(slices.Concat(head, tail))), tail)
}

// fileKind returns the kind that a model file's header names, or "".
func fileKind(file []byte) string {
	_, rest, _ := bytes.Cut(file, []byte(`"kind":"`))
	name, _, _ := bytes.Cut(rest, []byte(`"`))
	return string(name)
}

// An edit takes editSize bytes: what to do, to which entry, where in it, and with which value.
const editSize = 4

var (
	// jsonValue finds a number, a flat list, a truth value, or a string that is not a key.
	jsonValue  = regexp.MustCompile(`-?\d[\d.e+-]*|\[[^\[\]{}]*\]|true|false|"[^"]*"[,}\]]`)
	oddValues  = []string{"0", "1", "2", "3", "7", "-1", "-2", "0.5", "1e-300", "1e30", "1e300", "100000", "2147483647", "4611686018427387904", "9223372036854775807", "null", "[]", "[0]", "[1,1,1]", `""`, "true"}
	oddNumbers = []float64{0, 1, -1, 2, 0.5, 1e-45, 1e-20, 1e9, 1e19, math.MaxFloat32, -math.MaxFloat32, 1e300, math.Inf(1), math.NaN()}
)

// edited changes a safetensors file's contents and keeps its structure sound, which
// changing bytes seldom does. It returns any other file as it is.
func edited(file, edits []byte) []byte {
	f, err := safetensors.Decode(file)
	if err != nil || len(edits) < editSize {
		return file
	}
	for ; len(edits) >= editSize; edits = edits[editSize:] {
		action, entry, place, value := edits[0]%8, int(edits[1]), int(edits[2]), int(edits[3])
		if action < 4 && len(f.Metadata) > 0 {
			key := nthKey(f.Metadata, entry)
			if f.Metadata[key] = editedJSON(f.Metadata[key], place, oddValues[value%len(oddValues)]); action == 0 && place%4 == 0 {
				delete(f.Metadata, key)
			}
		} else if len(f.Tensors) > 0 {
			key := nthKey(f.Tensors, entry)
			if f.Tensors[key] = editedTensor(f.Tensors[key], action, place, value); action == 4 && place%4 == 0 {
				delete(f.Tensors, key)
			}
		}
	}
	if changed, err := f.Encode(); err == nil {
		return changed
	}
	return file
}

func nthKey[V any](m map[string]V, n int) string { return slices.Sorted(maps.Keys(m))[n%len(m)] }

func editedJSON(text string, place int, value string) string {
	found := jsonValue.FindAllStringIndex(text, -1)
	if found == nil {
		return text
	}
	lo, hi := found[place%len(found)][0], found[place%len(found)][1]
	if text[lo] == '"' {
		hi--
	}
	return text[:lo] + value + text[hi:]
}

func editedTensor(t safetensors.Tensor, action byte, place, value int) safetensors.Tensor {
	values, shape, number := t.Float64s(), slices.Clone(t.Shape), oddNumbers[value%len(oddNumbers)]
	switch {
	case len(values) == 0 || len(shape) == 0:
		return t
	case action == 4:
		values = slices.Repeat([]float64{number}, len(values))
	case action == 5: // another length along one axis
		axis := place % len(shape)
		size := len(values) / shape[axis]
		shape[axis] = []int{0, 1, shape[axis] - 1, shape[axis] + 1}[value%4]
		values = slices.Repeat(values, 2)[:size*shape[axis]]
	default:
		values[place%len(values)] = number
	}
	if t.DType == safetensors.F64 {
		return safetensors.FromFloat64s(values, shape...)
	}
	return safetensors.FromFloat32s(safetensors.FromFloat64s(values, shape...).Float32s(), shape...)
}
