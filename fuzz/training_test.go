package fuzz

import (
	"encoding/binary"
	"math/rand/v2"
	"testing"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/mat"
)

// FuzzTraining gives any kind of model any rows.
func FuzzTraining(f *testing.F) {
	for i := range kinds {
		f.Add(uint8(i), must(binary.Append(nil, binary.LittleEndian, kernelSeeds[i%2]))(f), uint8(i), uint8(i), uint16(0))
	}
	f.Fuzz(func(t *testing.T, choice uint8, data []byte, height, width uint8, seed uint16) {
		rng, values := rand.New(rand.NewPCG(uint64(seed), 0)), float32s(data)
		if len(values) == 0 {
			return
		}
		x := openingWith(rng, values, 1+int(height)%48, 2+int(width)%4*2)
		checkTraining(t, kinds[int(choice)%len(kinds)], x)
	})
}

func TestEveryKindOnAwkwardRows(t *testing.T) {
	if testing.Short() {
		t.Skip("trains hundreds of models")
	}
	for _, k := range kinds {
		for name, c := range clouds {
			t.Run(k.name+"/"+name, func(t *testing.T) {
				for _, shape := range [][2]int{{1, 2}, {2, 4}, {53, 6}} {
					checkTraining(t, k, c.draw(rand.New(rand.NewPCG(6, 0)), shape[0], shape[1]))
				}
			})
		}
	}
}

// checkTraining requires that rows are refused by name, or give a model that loads and works.
func checkTraining(t *testing.T, k kind, x mat.Matrix) {
	m, err := k.fit(t.Context(), x, 1)
	if isAny(err, pangolin.ErrValue, pangolin.ErrShape, pangolin.ErrConfig, pangolin.ErrDiverged) {
		return
	}
	loaded := must(k.load(must(must(m, err)(t).MarshalBinary())(t)))(t)
	checkQueries(t, loaded, func(width int) mat.Matrix {
		if width != x.Cols {
			return sheets(2, 2, width)
		}
		return x.Slice(0, min(x.Rows, 3))
	})
}
