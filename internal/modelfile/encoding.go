package modelfile

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pangolin-ml/pangolin/io/safetensors"
)

// Version is the format that Encode writes, and the latest that Decode reads.
const Version = 1

const (
	formatKey   = "format"
	versionKey  = "version"
	checksumKey = "checksum"
	kindKey     = "kind"

	formatName    = "pangolin"
	blankChecksum = "00000000"
)

// isEnvelope reports whether key describes the encoded file, not the model.
func isEnvelope(key string) bool {
	return key == formatKey || key == versionKey || key == checksumKey
}

// Encode returns the file's bytes. Equal contents give equal bytes.
func (f *File) Encode() ([]byte, error) {
	if f.err != nil {
		return nil, f.err
	}
	data, err := f.unsealed().Encode()
	if err != nil {
		return nil, err
	}
	field, sum := checksum(data)
	copy(field, sum)
	return data, nil
}

// Write writes what Encode returns, without holding a copy of the tensors.
func (f *File) Write(w io.Writer) error {
	if f.err != nil {
		return f.err
	}
	parts, err := f.unsealed().Parts()
	if err != nil {
		return err
	}
	field, sum := checksum(parts[0], parts[1:]...)
	copy(field, sum)
	for i := 0; i < len(parts) && err == nil; i++ {
		_, err = w.Write(parts[i])
	}
	return err
}

// unsealed returns the contents with their envelope, in which the checksum is still blank.
func (f *File) unsealed() *safetensors.File {
	metadata := maps.Clone(f.metadata)
	metadata[formatKey] = formatName
	metadata[versionKey] = strconv.Itoa(Version)
	metadata[checksumKey] = blankChecksum
	return &safetensors.File{Metadata: metadata, Tensors: f.tensors}
}

// Decode parses and verifies a model file. If any kinds are given, it must be
// one of them. The File refers to data, which must not change while it is used.
func Decode(data []byte, kinds ...string) (*File, error) {
	file, err := safetensors.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	version, err := strconv.Atoi(file.Metadata[versionKey])
	if file.Metadata[formatKey] != formatName || err != nil || version < 1 {
		return nil, fmt.Errorf("%w: it holds tensors, but no Pangolin format version", ErrDamaged)
	}
	field, sum := checksum(data)
	switch intact := string(field) == sum; {
	case version > Version && intact:
		return nil, fmt.Errorf("%w: its format is %d, and this program reads up to %d", ErrNewer, version, Version)
	case version > Version: // a flipped bit, or a format that is summed differently
		return nil, fmt.Errorf("%w (format %d), or else %w", ErrNewer, version, ErrDamaged)
	case !intact:
		return nil, fmt.Errorf("%w: the checksum does not match", ErrDamaged)
	}
	maps.DeleteFunc(file.Metadata, func(key, _ string) bool { return isEnvelope(key) })
	f := &File{metadata: file.Metadata, tensors: file.Tensors}
	if err := f.checkKind(kinds); err != nil {
		return nil, err
	}
	return f, nil
}

// Adopt is Decode for bytes that the caller gives up. Matrix then returns views
// of them and not copies, which halves the memory that loading takes.
func Adopt(data []byte, kinds ...string) (*File, error) {
	f, err := Decode(data, kinds...)
	if err == nil {
		f.adopted = true
	}
	return f, err
}

// checksum returns the bytes of data that hold the checksum, if any, and what
// they should be: the CRC-32 of all the other bytes, in hexadecimal. Summing
// the bytes, not their meaning, catches every flipped bit, even in padding.
func checksum(data []byte, more ...[]byte) (field []byte, sum string) {
	_, rest, _ := bytes.Cut(data, []byte(`"`+checksumKey+`":"`))
	before := data[:len(data)-len(rest)]
	n := min(len(blankChecksum), len(rest))
	crc := crc32.Update(crc32.ChecksumIEEE(before), crc32.IEEETable, rest[n:])
	for _, part := range more {
		crc = crc32.Update(crc, crc32.IEEETable, part)
	}
	return rest[:n], fmt.Sprintf("%08x", crc)
}

func (f *File) checkKind(kinds []string) error {
	switch kind := f.Kind(); {
	case kind == "":
		return fmt.Errorf("%w: it names no kind of model", ErrDamaged)
	case len(kinds) > 0 && !slices.Contains(kinds, kind):
		return fmt.Errorf("%w: the file holds %.40q, not %s", ErrKind, kind, strings.Join(kinds, " or "))
	}
	return nil
}
