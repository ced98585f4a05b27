package array

// This file reads without trusting a header.

import (
	"fmt"
	"io"

	"github.com/pangolin-ml/pangolin/io/internal/fault"
)

// ReadFull is io.ReadFull for bytes that the format requires to be there.
func ReadFull(src io.Reader, dst []byte) error {
	_, err := io.ReadFull(src, dst)
	return required(err)
}

// required restates the end of the input, where it must not end, as a fault.
func required(err error) error {
	if err == io.EOF || err == io.ErrUnexpectedEOF {
		return fmt.Errorf("%w: the file is shorter than its header says: %w", fault.ErrFormat, io.ErrUnexpectedEOF)
	}
	return err
}

// ReadExactly reads n bytes, allocating only as they arrive.
func ReadExactly(src io.Reader, n int) ([]byte, error) {
	var data []byte
	for len(data) < n {
		have := len(data)
		data = Grow(data, min(chunkSize, n-have), n)
		if err := ReadFull(src, data[have:]); err != nil {
			return nil, err
		}
	}
	return data, nil
}

// ExpectEOF returns io.EOF if src has nothing left, and otherwise what is wrong.
func ExpectEOF(src io.Reader) error {
	if _, err := io.ReadFull(src, make([]byte, 1)); err != nil {
		return err
	}
	return errLonger()
}

func errLonger() error {
	return fmt.Errorf("%w: the file is longer than its header says", fault.ErrFormat)
}
