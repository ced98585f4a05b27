package npz_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"testing"

	"github.com/pangolin-ml/pangolin/io/npz"
)

func TestOpen(t *testing.T) {
	const content = "content"
	sum, size := crc32.ChecksumIEEE([]byte(content)), uint64(len(content))
	for _, tt := range []struct {
		why    string
		header zip.FileHeader
		want   error
	}{
		{"sound", zip.FileHeader{Name: "a.npy", CRC32: sum, UncompressedSize64: size}, nil},
		{"absent", zip.FileHeader{Name: "b.npy", CRC32: sum, UncompressedSize64: size}, npz.ErrNoArray},
		{"a workbook", zip.FileHeader{Name: "sheet1.xml", CRC32: sum, UncompressedSize64: size}, npz.ErrFormat},
		{"damaged", zip.FileHeader{Name: "a.npy", CRC32: sum + 1, UncompressedSize64: size}, npz.ErrFormat},
		{"larger than it says", zip.FileHeader{Name: "a.npy", CRC32: sum, UncompressedSize64: 2}, npz.ErrFormat},
		{"a bomb", zip.FileHeader{Name: "a.npy", CRC32: sum, UncompressedSize64: 1 << 30}, npz.ErrLimit},
	} {
		var buf bytes.Buffer
		z := zip.NewWriter(&buf)
		tt.header.CompressedSize64 = size
		member, err := z.CreateRaw(&tt.header)
		if err != nil {
			t.Fatal(err)
		}
		io.WriteString(member, content)
		z.Close()
		if got, err := readA(buf.Bytes()); !errors.Is(err, tt.want) || err == nil && string(got) != content {
			t.Errorf("%s: got %q, %v; want %v", tt.why, got, err, tt.want)
		}
	}
}

func readA(data []byte) ([]byte, error) {
	a, err := npz.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	member, err := a.Open("a")
	if err != nil {
		return nil, err
	}
	return io.ReadAll(member)
}
