// Package inflate guards against compressed input that explodes.
package inflate

import (
	"errors"
	"fmt"
	"io"

	"github.com/pangolin-ml/pangolin/io/internal/fault"
)

// Real data shrinks 2 to 50 times; a bomb, about 1,000 times.
const (
	allowance = 32 << 20
	maxRatio  = 200
)

// Check refuses packed bytes that expand to implausibly many unpacked ones.
func Check(packed, unpacked uint64) error {
	if unpacked > allowance && (unpacked-allowance)/maxRatio > packed {
		return fmt.Errorf("%w: the data expands more than %d times; if you trust it, decompress it first", fault.ErrLimit, maxRatio)
	}
	return nil
}

// A Counter counts the bytes read through it.
type Counter struct {
	R io.Reader
	N uint64
}

func (c *Counter) Read(p []byte) (int, error) {
	n, err := c.R.Read(p)
	c.N += uint64(n)
	return n, err
}

// Guard reads from unpacked, which decompresses packed, until [Check] fails.
func Guard(unpacked io.Reader, packed *Counter) io.Reader {
	return &guard{Counter{R: unpacked}, packed}
}

type guard struct {
	unpacked Counter
	packed   *Counter
}

func (g *guard) Read(p []byte) (int, error) {
	if err := Check(g.packed.N, g.unpacked.N); err != nil {
		return 0, err
	}
	n, err := g.unpacked.Read(p)
	return n, Damaged(err)
}

// Damaged marks a decompressor's error as a fault in the data.
func Damaged(err error) error {
	if err == nil || err == io.EOF || errors.Is(err, fault.ErrLimit) {
		return err
	}
	return fmt.Errorf("%w: cannot decompress: %w", fault.ErrFormat, err)
}
