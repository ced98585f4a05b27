package idx_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/pangolin-ml/pangolin/io/idx"
)

func TestEveryType(t *testing.T) {
	for _, tt := range []struct {
		code, element string
		want          float32
	}{
		{"\x08", "\xfe", 254},
		{"\x09", "\xfe", -2},
		{"\x0b", "\xff\x00", -256},
		{"\x0c", "\x00\x01\x00\x02", 65538},
		{"\x0d", "\x3f\xc0\x00\x00", 1.5},
		{"\x0e", "\xc0\x04\x00\x00\x00\x00\x00\x00", -2.5},
	} {
		r, err := idx.NewReader(strings.NewReader("\x00\x00" + tt.code + "\x02\x00\x00\x00\x01\x00\x00\x00\x02" + tt.element + tt.element))
		if err != nil {
			t.Fatal(err)
		}
		got := make([]float32, 3)
		n, err := r.ReadFloat32s(got)
		if !slices.Equal(got[:n], []float32{tt.want, tt.want}) || !slices.Equal(r.Shape(), []int{1, 2}) {
			t.Errorf("type %q: got %v of shape %v, %v", tt.code, got[:n], r.Shape(), err)
		}
	}
}

func TestBadHeaders(t *testing.T) {
	for header, want := range map[string]error{
		"\x00\x00\x07\x00":                 idx.ErrFormat,
		"\x01\x00\x08\x00":                 idx.ErrFormat,
		"\x00\x00\x08\x01\x00":             idx.ErrFormat,
		"\x00\x00\x08\x01\xff\xff\xff\xff": idx.ErrLimit,
		"\x00\x00\x08\x03" + strings.Repeat("\x7f\xff\xff\xff", 3): idx.ErrLimit,
	} {
		if _, err := idx.NewReader(strings.NewReader(header)); !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", header, err, want)
		}
	}
}
