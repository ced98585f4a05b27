package pangolin

import (
	"bytes"
	"io/fs"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/internal/modelfile"
	"github.com/pangolin-ml/pangolin/io/dataset"
)

func TestSaveAndLoad(t *testing.T) {
	data := surface(50, mixedUnits)
	data.Origin, data.LabelColumn, data.Shape = []float64{1.8e9, 1.8e9, 1.8e9, 1.8e9}, "class", dataset.Shape{Height: 2, Width: 2}
	data.Columns[1] = "Größe \"<b>\"\n"
	m := train(t, data, Config{Method: quick.Method, Scaling: ScaleUnit, Dropped: []string{"id"}})
	path := filepath.Join(t.TempDir(), "model")
	must(t, m.Save(path))
	loaded, err := LoadFile(path)
	must(t, err)

	if !reflect.DeepEqual(loaded.schema, m.schema) || loaded.Kind() != "cae" {
		t.Errorf("loaded a %s of %+v, want %+v", loaded.Kind(), loaded.schema, m.schema)
	}
	if !slices.Equal(encode(t, loaded, data), encode(t, m, data)) || !reflect.DeepEqual(evaluate(t, loaded, data), evaluate(t, m, data)) {
		t.Error("the loaded model gives other results")
	}
	first, err := m.MarshalBinary()
	must(t, err)
	if second, err := loaded.MarshalBinary(); err != nil || !bytes.Equal(first, second) {
		t.Errorf("saving again gives other bytes, error %v", err)
	}
}

func TestLoadRefuses(t *testing.T) {
	m := train(t, surface(50, mixedUnits), quick)
	file, err := m.MarshalBinary()
	must(t, err)
	load := func(data []byte, err error) error {
		must(t, err)
		_, err = Load(data)
		return err
	}
	for i := 0; i < len(file); i += 37 {
		flipped := slices.Clone(file)
		flipped[i] ^= 4
		if load(flipped, nil) == nil {
			t.Errorf("a flipped bit in byte %d goes unnoticed", i)
		}
		wantError(t, load(file[:i], nil), ErrDamaged)
	}
	wantError(t, load(m.AutoEncoder().MarshalBinary()), ErrKind)
	wantError(t, load(modelfile.New(fileKind).Encode()), ErrDamaged)
	_, err = LoadFile(filepath.Join(t.TempDir(), "absent"))
	wantError(t, err, fs.ErrNotExist)

	// These files have sound checksums, and parts that disagree.
	for name, change := range map[string]func(*Model){
		"names":  func(m *Model) { m.schema.Columns = []string{"a"} },
		"shape":  func(m *Model) { m.schema.Shape = dataset.Shape{Height: -2, Width: -2, Channels: 1} },
		"width":  func(m *Model) { m.scaler.shift = m.scaler.shift[:3] },
		"spread": func(m *Model) { m.scaler.spread[2] = -1 },
		"means":  func(m *Model) { m.means = []float64{1} },
		"origin": func(m *Model) { m.scaler.origin[0] = math.NaN() },
	} {
		t.Run(name, func(t *testing.T) {
			forged, err := Load(file)
			must(t, err)
			change(forged)
			wantError(t, load(forged.MarshalBinary()), ErrDamaged)
		})
	}
}
