package fuzz

import (
	"testing"

	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/io/idx"
)

func FuzzIDX(f *testing.F) {
	f.Add([]byte("\x08\x01\x00\x00\x00\x02ab"))
	f.Add([]byte("\x0d\x03\x00\x00\x00\x01\x00\x00\x00\x02\x00\x00\x00\x01abcdefgh"))
	f.Add([]byte("\x0e\x02\x7f\xff\xff\xff\x00\x10\x00\x00"))
	f.Fuzz(func(t *testing.T, rest []byte) {
		checkDataset(t, append([]byte(idx.Magic), rest...), dataset.Options{})
	})
}
