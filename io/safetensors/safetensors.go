// Package safetensors reads and writes the safetensors format.
//
// A file is the length of its header as a little-endian uint64; the header, a
// JSON object that gives each tensor's type, shape and place; and the tensors'
// bytes, with no gaps or overlaps.
package safetensors

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// MaxHeader is the format's limit on the length of the header, in bytes.
const MaxHeader = 100_000_000

const (
	lengthSize  = 8
	metadataKey = "__metadata__"
)

var (
	// ErrFormat reports a file that is damaged or is not safetensors.
	ErrFormat = errors.New("invalid safetensors")
	// ErrType reports a tensor whose type is none of the [DType] constants.
	ErrType = errors.New("unsupported tensor type")
)

// A File is a set of named tensors, with free text about them.
type File struct {
	Metadata map[string]string
	Tensors  map[string]Tensor
}

// An entry describes one tensor in the header.
type entry struct {
	DType   DType `json:"dtype"`
	Shape   []int `json:"shape"`
	Offsets []int `json:"data_offsets"`
}

// Encode returns f in the safetensors format. Equal files give equal bytes.
func (f *File) Encode() ([]byte, error) {
	parts, err := f.Parts()
	return slices.Concat(parts...), err
}

// Parts returns the bytes that Encode joins, so that a large file can be written
// without a copy: the header with its length, and then each tensor's Data.
func (f *File) Parts() ([][]byte, error) {
	// Wider types go first, so that every tensor is aligned in a mapped file.
	width := func(name string) int { return f.Tensors[name].DType.element().Size() }
	names := slices.SortedFunc(maps.Keys(f.Tensors), func(a, b string) int {
		return cmp.Or(width(b)-width(a), strings.Compare(a, b))
	})

	entries := map[string]any{}
	if len(f.Metadata) > 0 {
		entries[metadataKey] = f.Metadata
	}
	size := 0
	for _, name := range names {
		if name == metadataKey {
			return nil, fmt.Errorf("%w: the name %s is reserved", ErrFormat, name)
		}
		t := f.Tensors[name]
		if err := t.check(name); err != nil {
			return nil, err
		}
		shape := append([]int{}, t.Shape...) // a scalar's is [], not null
		entries[name] = entry{t.DType, shape, []int{size, size + len(t.Data)}}
		size += len(t.Data)
	}
	header, err := json.Marshal(entries)
	if err != nil {
		return nil, err
	}
	for len(header)%8 != 0 {
		header = append(header, ' ')
	}
	if len(header) > MaxHeader {
		return nil, fmt.Errorf("%w: the header takes %d bytes, and the limit is %d", ErrFormat, len(header), MaxHeader)
	}

	parts := [][]byte{append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...)}
	for _, name := range names {
		parts = append(parts, f.Tensors[name].Data)
	}
	return parts, nil
}

// Decode parses a safetensors file. The tensors share data's storage, so
// nothing that the header claims can cost memory.
func Decode(data []byte) (*File, error) {
	if len(data) <= lengthSize || data[lengthSize] != '{' {
		return nil, fmt.Errorf("%w: no header", ErrFormat)
	}
	length, rest := binary.LittleEndian.Uint64(data), data[lengthSize:]
	if length > uint64(min(len(rest), MaxHeader)) {
		return nil, fmt.Errorf("%w: a header of %d bytes in a file of %d", ErrFormat, length, len(data))
	}
	header, body := rest[:length], rest[length:]

	var entries map[string]json.RawMessage
	if err := json.Unmarshal(header, &entries); err != nil {
		return nil, fmt.Errorf("%w: header: %v", ErrFormat, err)
	}
	f := &File{Tensors: map[string]Tensor{}}
	if raw, ok := entries[metadataKey]; ok {
		if err := json.Unmarshal(raw, &f.Metadata); err != nil {
			return nil, fmt.Errorf("%w: metadata: %v", ErrFormat, err)
		}
		delete(entries, metadataKey)
	}
	var spans [][]int
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		var e entry
		if err := json.Unmarshal(entries[name], &e); err != nil || e.Shape == nil || len(e.Offsets) != 2 {
			return nil, fmt.Errorf("%w: tensor %.80q is not properly described", ErrFormat, name)
		}
		begin, end := e.Offsets[0], e.Offsets[1]
		if begin < 0 || begin > end || end > len(body) {
			return nil, fmt.Errorf("%w: tensor %.80q runs past the end of the file", ErrFormat, name)
		}
		t := Tensor{e.DType, e.Shape, body[begin:end:end]}
		if err := t.check(name); err != nil {
			return nil, err
		}
		f.Tensors[name] = t
		spans = append(spans, e.Offsets)
	}
	if !tiles(spans, len(body)) {
		return nil, fmt.Errorf("%w: the tensors overlap or leave bytes unused", ErrFormat)
	}
	return f, nil
}

// tiles reports whether the spans, each a begin and an end, cover every byte
// up to size exactly once.
func tiles(spans [][]int, size int) bool {
	slices.SortFunc(spans, slices.Compare)
	end := 0
	for _, span := range spans {
		if span[0] != end {
			return false
		}
		end = span[1]
	}
	return end == size
}
