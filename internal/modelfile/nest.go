package modelfile

import (
	"cmp"
	"fmt"
	"strings"
)

const separator = "/"

// Nest adds inner's kind, settings and tensors to f, each as "name/…". The
// result stays one flat file, in which other tools see every tensor.
func (f *File) Nest(name string, inner *File) {
	addPrefixed(f.metadata, name+separator, inner.metadata)
	addPrefixed(f.tensors, name+separator, inner.tensors)
	f.err = cmp.Or(f.err, inner.err)
}

// Inner returns the file that Nest stored under name. If any kinds are
// given, it must be one of them.
func (f *File) Inner(name string, kinds ...string) (*File, error) {
	inner := &File{metadata: under(f.metadata, name+separator), tensors: under(f.tensors, name+separator), adopted: f.adopted}
	if err := inner.checkKind(kinds); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return inner, nil
}

func addPrefixed[V any](dst map[string]V, prefix string, src map[string]V) {
	for key, v := range src {
		dst[prefix+key] = v
	}
}

// under returns the entries of m whose keys have the prefix, without it.
func under[V any](m map[string]V, prefix string) map[string]V {
	found := map[string]V{}
	for key, v := range m {
		if rest, ok := strings.CutPrefix(key, prefix); ok {
			found[rest] = v
		}
	}
	return found
}
