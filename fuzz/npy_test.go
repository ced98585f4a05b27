package fuzz

import (
	"encoding/binary"
	"testing"

	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/io/npy"
)

func npyFile(header string, body []byte) []byte {
	file := binary.LittleEndian.AppendUint32([]byte(npy.Magic+"\x02\x00"), uint32(len(header)))
	return append(append(file, header...), body...)
}

// FuzzNPY keeps the header's length right, so that its text can grow and shrink.
func FuzzNPY(f *testing.F) {
	body := []byte("abcdefghijklmnop")
	f.Add("{'descr': '<f4', 'fortran_order': False, 'shape': (2, 2), }", body)
	f.Add("{'descr': '>i2', 'fortran_order': True, 'shape': (2L, 2L, 2L), }", body)
	f.Add("{'descr': '<i4', 'fortran_order': True, 'shape': (2, 2), }", body)
	f.Add("{'descr': '<U2', 'fortran_order': False, 'shape': (2,), }", body)
	f.Add("{'descr': '<f8', 'fortran_order': True, 'shape': (99999999999, 0), }", body)
	f.Fuzz(func(t *testing.T, header string, body []byte) {
		checkDataset(t, npyFile(header, body), dataset.Options{})
		checkDataset(t, append([]byte(npy.Magic), body...), dataset.Options{})
	})
}
