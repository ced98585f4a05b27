package fuzz

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/mat"
)

// A seed is a small file of one kind.
type seed struct {
	kind
	file []byte
}

func seeds(t testing.TB) (all []seed) {
	for _, k := range kinds {
		m := must(k.fit(t.Context(), sheets(1, 12, 4), 1))(t)
		all = append(all, seed{k, must(m.MarshalBinary())(t)})
	}
	return all
}

// FuzzModel covers every loader. It keeps the header's length and the checksum
// right, so that mutations reach them.
func FuzzModel(f *testing.F) {
	loaders := map[string]kind{}
	for _, s := range seeds(f) {
		header, body := headerAndBody(s.file)
		f.Add(header, body, []byte(nil))
		loaders[fileKind(s.file)] = s.kind
	}
	f.Fuzz(func(t *testing.T, header string, body, edits []byte) {
		file := reseal(edited(safetensorsFile(header, body), edits))
		k, known := loaders[fileKind(file)]
		if !known {
			k = kinds[len(file)%len(kinds)]
		}
		checkModelFile(t, k, file)
	})
}

func TestEditedModelFiles(t *testing.T) {
	tries := 80
	if testing.Short() {
		tries = 4
	}
	for i, s := range seeds(t) {
		t.Run(s.name, func(t *testing.T) {
			rng := rand.New(rand.NewPCG(5, uint64(i)))
			var edit []byte
			defer func() { t.Logf("the last edit was %q", edit) }()
			for try := 0; try < tries && !t.Failed(); try++ {
				edit = binary.LittleEndian.AppendUint32(nil, rng.Uint32())
				checkModelFile(t, s.kind, reseal(edited(s.file, edit)))
			}
		})
	}
}

// checkModelFile requires that a file is refused by name, or gives a model that works, in bounded memory.
func checkModelFile(t *testing.T, k kind, file []byte) {
	defer boundMemory(t, len(file))()
	m, err := k.load(file)
	if isAny(err, pangolin.ErrDamaged, pangolin.ErrNewer, pangolin.ErrKind) {
		return
	} else if err != nil {
		t.Fatalf("an error of no known kind: %v", err)
	}
	checkQueries(t, m, func(width int) mat.Matrix { return sheets(2, 2, width) })
	saved := must(m.MarshalBinary())(t)
	if again := must(must(k.load(saved))(t).MarshalBinary())(t); !bytes.Equal(again, saved) {
		t.Fatal("saving again gives another file")
	}
}

// checkQueries requires finite answers, or else ErrValue, since finite numbers can still overflow.
func checkQueries(t *testing.T, m subject, rows func(width int) mat.Matrix) {
	for _, q := range m.queries(1) {
		x := rows(q.width)
		answer, err := q.batch(t.Context(), x)
		if err == nil && q.newRow != nil {
			answer, err = q.newRow()(answer, x.Row(0))
		}
		if !errors.Is(err, pangolin.ErrValue) && (err != nil || !finite(answer...)) {
			t.Fatalf("%s gives %v, with error %v", q.name, answer, err)
		}
	}
}
