package fuzz

import (
	"encoding"
	"encoding/binary"
	"errors"
	"testing"

	"github.com/pangolin-ml/pangolin/internal/modelfile"
)

// fuzzLoader mutates the seeds' files under a correct checksum, and passes use each model that load accepts.
func fuzzLoader[M encoding.BinaryMarshaler](f *testing.F, seeds []M, load func([]byte) (M, error), use func(*testing.T, M)) {
	for _, m := range seeds {
		file, err := m.MarshalBinary()
		if err != nil {
			f.Fatal(err)
		}
		end := 8 + binary.LittleEndian.Uint64(file)
		header, body := string(file[8:end]), file[end:]
		if _, err := load(reseal(safetensorsFile(header, body))); err != nil {
			f.Fatalf("the seed is not a sound file: %v", err)
		}
		f.Add(header, body)
	}
	f.Fuzz(func(t *testing.T, header string, body []byte) {
		m, err := load(reseal(safetensorsFile(header, body)))
		if errors.Is(err, modelfile.ErrDamaged) || errors.Is(err, modelfile.ErrNewer) || errors.Is(err, modelfile.ErrKind) {
			return
		} else if err != nil {
			t.Fatalf("an error of no known kind: %v", err)
		}
		use(t, m)
	})
}
