package parzen

import (
	"math"
	"testing"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/mat"
)

// worstShareOfBound returns the greatest error of any estimated term, as a share of its bound.
func worstShareOfBound(s *productSum, queries mat.Matrix) (worst float64) {
	w := &sweep{}
	w.run(s, make([]float64, queries.Rows), queries, nil, nil)
	for block, bound := range s.bounds {
		lo := block * s.blockSize
		w.block.Resize(min(s.blockSize, s.len()-lo), queries.Rows)
		w.estimate(lo, w.panels[0].columns)
		for i := range w.block.Rows {
			for j, estimate := range w.block.Row(i) {
				exact := s.exact(&w.gauge, lo+i, queries.Row(j)) - s.highest
				worst = max(worst, math.Abs(float64(estimate)-exact)/bound.at(w.folds[j].radius))
			}
		}
	}
	return worst
}

func TestBoundsHold(t *testing.T) {
	for _, cols := range []int{3, 40} {
		for layout, move := range layouts {
			rows, queries := mapped(sheet(seeded(1), 30, cols, 0.1), move), mapped(sheet(seeded(2), min(8, asm.PanelWidth()), cols, 0.5), move)
			for name, c := range everyKind(0.1) {
				if worst := worstShareOfBound(must(newProductSum(background, fit(rows, c).terms, 1)), queries); !(worst <= 1) {
					t.Errorf("%s, %s, %d columns: an error is %v times its bound", name, layout, cols, worst)
				}
			}
		}
	}
}

func TestSpansMatchFloat64(t *testing.T) {
	const cols = 100
	rows, queries := sheet(seeded(1), 25, cols, 0.1), sheet(seeded(2), min(4, asm.PanelWidth()), cols, 0.1)
	copy(rows.Row(1), rows.Row(0)) // which leaves some directions zero
	for layout, wanted := range map[string]bool{"plain": true, "offset": true, "far clusters": false} {
		x, q := mapped(rows, layouts[layout]), mapped(queries, layouts[layout])
		m := fit(x, Config{Estimator: Manifold, K: 6, Dim: 6, Sigma: 0.3})
		s := must(newProductSum(background, m.terms, 1))
		m.summer = s
		if used := s.spans != nil; used != wanted {
			t.Errorf("%s: the use of spans is %v", layout, used)
		}
		if worst := worstShareOfBound(s, q); !(worst <= 1) {
			t.Errorf("%s: an error is %v times its bound", layout, worst)
		}
		wantReference(t, layout, m, referenceOf(m), q)
	}
}

func TestTallyIgnoresOrder(t *testing.T) {
	rng, terms := seeded(1), make([]float64, 500)
	total := 0.0
	for i := range terms {
		terms[i] = -40 * rng.Float64()
		total += math.Exp(terms[i])
	}
	results := map[float64]bool{}
	for range 5 {
		rng.Shuffle(len(terms), func(i, j int) { terms[i], terms[j] = terms[j], terms[i] })
		var sum tally
		sum.reset(depthFor(len(terms)))
		for _, term := range terms {
			sum.add(term)
		}
		results[sum.log()] = true
		wantNear(t, "the sum", sum.log(), math.Log(total), skippedShare)
	}
	if len(results) != 1 {
		t.Errorf("the orders give %v", results)
	}
}
