package fuzz

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/io/dataset"
)

// FuzzFvecs reads any rows after a sound width, and then requires that well-formed ones come back.
func FuzzFvecs(f *testing.F) {
	f.Add(uint8(1), []byte("abcdefgh\x02\x00\x00\x00ijklmnop"))
	f.Add(uint8(0), []byte("\x07\x00\x00\x00\x01\x00\x00\x00\x00\x00\xc0\x7f"))
	f.Fuzz(func(t *testing.T, choice uint8, rest []byte) {
		width := 1 + int(choice)
		head := binary.LittleEndian.AppendUint32(nil, uint32(width))
		checkDataset(t, slices.Concat(head, rest), dataset.Options{Fill: dataset.Fill(len(rest) / 4 % 4)})

		var file []byte
		values := rest[:len(rest)-len(rest)%(4*width)]
		for row := range slices.Chunk(values, 4*width) {
			file = append(append(file, head...), row...)
		}
		if d := checkDataset(t, file, dataset.Options{}); d != nil && !slices.Equal(d.X.Data, float32s(values)) {
			t.Fatalf("wrote %v, and read %v", float32s(values), d.X.Data)
		}
	})
}
