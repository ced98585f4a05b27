package fuzz

import (
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"runtime/metrics"
	"slices"
	"testing"
)

func must[T any](v T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

func isAny(err error, kinds ...error) bool {
	return slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(err, kind) })
}

func finite(values ...float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) })
}

func float32s(data []byte) (values []float32) {
	for ; len(data) >= 4; data = data[4:] {
		values = append(values, math.Float32frombits(binary.LittleEndian.Uint32(data)))
	}
	return values
}

// nearOneOf draws one of the values, half the time with its last bits changed.
func nearOneOf(rng *rand.Rand, values []float32) float32 {
	return math.Float32frombits(math.Float32bits(values[rng.IntN(len(values))]) ^ rng.Uint32()>>(8+rng.IntN(48)))
}

// boundMemory returns a function that fails the test if more has been allocated
// meanwhile than a file of the given size can account for.
func boundMemory(t *testing.T, fileSize int) func() {
	allocated := func() uint64 {
		sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	before := allocated()
	return func() {
		if used := allocated() - before; used > 64<<20+4096*uint64(fileSize) {
			t.Errorf("a file of %d bytes took %d MB", fileSize, used>>20)
		}
	}
}
