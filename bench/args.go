package main

import (
	"bytes"
	"encoding"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"

	"github.com/pangolin-ml/pangolin/io/npy"
	"github.com/pangolin-ml/pangolin/mat"
)

// args are a peer's keyword arguments. A matrix arrives as a NumPy array and a
// model as a dict of them, so that both sides work on the very same numbers.
type args map[string]any

// encode returns the arguments as JSON, which names files in dir for the large ones.
func (a args) encode(dir string) ([]byte, error) {
	encoded := maps.Clone(a)
	for name, value := range a {
		var kind string
		var content []byte
		var err error
		switch value := value.(type) {
		case mat.Matrix:
			var buffer bytes.Buffer
			err = npy.Write(&buffer, value)
			kind, content = "$matrix", buffer.Bytes()
		case encoding.BinaryMarshaler:
			kind = "$model"
			content, err = value.MarshalBinary()
		default:
			continue
		}
		if err != nil {
			return nil, err
		}
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, content, 0o600); err != nil {
			return nil, err
		}
		encoded[name] = args{kind: path}
	}
	return json.Marshal(encoded)
}
