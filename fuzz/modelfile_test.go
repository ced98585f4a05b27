package fuzz

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/internal/modelfile"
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

func FuzzModelFile(f *testing.F) {
	header := `{"__metadata__":{"checksum":"00000000","format":"pangolin","version":"1","kind":"a","in/kind":"b","s":"[1]"},` +
		`"in/w":{"dtype":"F32","shape":[1,2],"data_offsets":[0,8]}}`
	body := []byte("abcdefgh")
	if _, err := modelfile.Decode(reseal(safetensorsFile(header, body))); err != nil {
		f.Fatalf("the seed is not a sound file: %v", err)
	}
	f.Add(header, body)
	f.Fuzz(func(t *testing.T, header string, body []byte) {
		named := func(err error) bool {
			if err != nil && !errors.Is(err, modelfile.ErrDamaged) && !errors.Is(err, modelfile.ErrNewer) {
				t.Fatalf("an error of no known kind: %v", err)
			}
			return err != nil
		}
		file, err := modelfile.Decode(reseal(safetensorsFile(header, body)))
		if named(err) {
			return
		}
		named(file.JSON("s", new([]int)))
		inner, err := file.Inner("in")
		if named(err) {
			return
		}
		if m, err := inner.Matrix("w"); !named(err) && 4*m.Rows*m.Cols > len(body) {
			t.Fatalf("a %d×%d matrix from %d bytes", m.Rows, m.Cols, len(body))
		}
	})
}
