package dataset_test

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/pangolin-ml/pangolin/io/dataset"
)

const openQuote, rowLike = "t,a,note\n12:00,1,ok\n12:01,2,\"cut\n", "12:02,3,ok\n"

var onlyNumbers = dataset.Options{Keep: []string{"a"}}

func TestOpenQuoteDoesNotStallAStream(t *testing.T) {
	arrived := io.MultiReader(strings.NewReader(openQuote+strings.Repeat(rowLike, 100)), iotest.ErrReader(io.ErrNoProgress))
	if _, err := dataset.Read(arrived, onlyNumbers); !errors.Is(err, dataset.ErrFormat) || !strings.Contains(err.Error(), "line 3") {
		t.Errorf("got %v", err)
	}
}

func TestLongQuotedCells(t *testing.T) {
	for _, line := range []string{rowLike, "prose, with, commas\n", "0.25,\n", " 1 2 3\n"} {
		text := openQuote + strings.Repeat(line, 150) + "\"\n"
		sources := []io.Reader{strings.NewReader(text)}
		if line != rowLike {
			sources = append(sources, io.MultiReader(strings.NewReader(text)))
		}
		for _, src := range sources {
			if d, err := dataset.Read(src, onlyNumbers); err != nil || d.X.Rows != 2 {
				t.Errorf("from a %T, a long cell of %q gives %v, %v", src, line, d, err)
			}
		}
	}
}
