package nn

import (
	"fmt"

	"github.com/pangolin-ml/pangolin/internal/modelfile"
	"github.com/pangolin-ml/pangolin/mat"
)

// Steps returns the number of updates so far.
func (g *Graph) Steps() int { return g.update.steps }

// Save adds to f all that a graph of the same form needs to take the same next step.
func (g *Graph) Save(f *modelfile.File) {
	f.SetJSON("steps", g.update.steps)
	for i, m := range g.matrices() {
		f.SetMatrix(fmt.Sprint("matrix.", i), m.Unpack())
	}
	for i, v := range g.vectors() {
		f.SetVector(fmt.Sprint("vector.", i), v)
	}
}

// Restore reads what Save wrote, into the graph and its networks.
func (g *Graph) Restore(f *modelfile.File) error {
	for i, m := range g.matrices() {
		rows, cols := m.Dims()
		saved, err := f.MatrixOf(fmt.Sprint("matrix.", i), rows, cols)
		if err != nil {
			return err
		}
		*m = mat.Pack(saved)
	}
	for i, v := range g.vectors() {
		saved, err := f.VectorOf(fmt.Sprint("vector.", i), len(v))
		if err != nil {
			return err
		}
		copy(v, saved)
	}
	for _, s := range g.weights {
		s.forgetCopies()
	}
	return f.JSON("steps", &g.update.steps)
}

func (g *Graph) matrices() (all []*mat.Packed) {
	for _, s := range g.weights {
		all = append(all, &s.packed, &s.mean, &s.square)
	}
	return all
}

func (g *Graph) vectors() (all [][]float32) {
	for _, s := range g.weights {
		if s.norms != nil {
			all = append(all, s.norms)
		}
	}
	for _, b := range g.biases {
		all = append(all, b.bias, b.mean, b.square)
	}
	return all
}
