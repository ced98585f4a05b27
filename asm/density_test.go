package asm

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func init() {
	kernelCases = append(kernelCases,
		kernelCase{"AddSquaredGaps", "cbrr", func(o []Block) { AddSquaredGaps(o[0].Data, o[1], o[2].Data, o[3].Data) },
			func(v []float64) { v[0] += v[3] * (v[1] - v[2]) * (v[1] - v[2]) }},
		kernelCase{"RaiseToColumnMax", "cb", func(o []Block) { RaiseToColumnMax(o[0].Data, o[1]) },
			func(v []float64) { v[0] = max(v[0], v[1]) }},
		kernelCase{"LowerToColumnMin", "cb", func(o []Block) { LowerToColumnMin(o[0].Data, o[1]) },
			func(v []float64) { v[0] = min(v[0], v[1]) }},
		kernelCase{"AddColumnExps", "cbc", func(o []Block) { AddColumnExps(o[0].Data, o[1], o[2].Data) },
			func(v []float64) { v[0] += math.Exp(v[1] - v[2]) }},
		kernelCase{"AddScaledColumnExps", "cbc", func(o []Block) { AddScaledColumnExps(o[0].Data, o[1], o[2].Data, 0.5) },
			func(v []float64) { v[0] += math.Exp((v[1] - v[2]) / 2) }},
	)
}

func TestAddColumnExpsOverItsRange(t *testing.T) {
	onEveryTier(t, func(t *testing.T) {
		x := []float32{float32(math.Inf(-1)), -math.MaxFloat32}
		for v := float32(-90); v < 80; v += 0.037 {
			x = append(x, v)
		}
		sums := make([]float32, len(x))
		AddColumnExps(sums, Row(x), make([]float32, len(x)))
		for j, v := range x {
			if want := math.Exp(max(float64(v), -70)); !(math.Abs(float64(sums[j])-want) <= 1e-5*want) {
				t.Fatalf("exp(%v) = %v, want %v", v, sums[j], want)
			}
		}
	})
}

func TestGaussiansTerms(t *testing.T) {
	const count, blocks = BlockRows + 3, 2
	arenas := newArenas(t, 5, 1<<14)
	onEveryTier(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 1))
		draw, negative := between(rng, -1, 1), between(rng, -1, -0.1)
		for trial, shape := range [][2]int{{1, 0}, {1, 1}, {5, 2}, {4, 4}, {9, 7}, {10, 9}, {32, 1}, {67, 1}, {135, 0}} {
			cols, dim, p := shape[0], shape[1], placements[trial%2]
			g, query := NewGaussians(count, cols, dim), arenas[0].place(p, 1, cols, 0, draw).Data
			g.columns = guarded(arenas[1], p, g.columns)
			peaks, means, directions, weights := make([]float32, count), zeros(count, cols), zeros(count*dim, cols), zeros(count, dim+1)
			want, doubts := slices.Repeat([]float64{math.Inf(-1)}, blocks*BlockRows), make([]float64, count)
			for i := range count {
				// The rows of the reflection I − 2uuᵀ/uᵀu are orthonormal. The Gaussian has the first few.
				u, mean, weight, length := make([]float32, cols), means.Data[i*cols:], weights.Data[i*(dim+1):], float32(0)
				for j := range u {
					u[j], mean[j], weight[min(j, dim)] = draw(), draw(), negative()
					length += u[j] * u[j]
				}
				peaks[i], weight[dim] = draw(), negative()
				want[i] = float64(peaks[i])
				var size, slope float64
				for m := range cols {
					along, v, w := 0.0, make([]float32, cols), float64(weight[min(m, dim)])
					v[m] = 1
					for j := range v {
						v[j] -= 2 * u[m] * u[j] / length
						along += float64(v[j]) * float64(query[j]-mean[j])
					}
					if want[i], size, slope = want[i]+w*along*along, size+along*along, slope+w*w*along*along; m < dim {
						copy(directions.Data[(i*dim+m)*cols:], v)
					}
				}
				doubts[i] = Doubt(cols, dim, size, slope, float64(weight[dim]))
			}
			g.SetRun(0, peaks[:1], Row(means.Data[:cols]), Block{dim, cols, cols, directions.Data}, Row(weights.Data[:dim+1]))
			g.SetRun(1, peaks[1:], means.from(1), directions.from(dim), weights.from(1))
			terms, ceilings := guarded(arenas[2], p, make([]Column, blocks)), guarded(arenas[3], p, make([]Column, blocks))
			gaps, alone := guarded(arenas[4], p, make([]Column, cols+GapsExtra)), make([]Column, blocks)
			g.TermsAndCeilings(terms, ceilings, 0, query, gaps)
			if g.Terms(alone, 0, query, gaps); !slices.Equal(alone, terms) {
				t.Fatalf("%d of %d directions: the terms depend on whether ceilings are wanted", dim, cols)
			}
			for i, want := range want {
				got, ceiling := Columns(terms).at(0, i), Columns(ceilings).at(0, i)
				if got != want && !(i < count && near(got, want, 1e-5)) {
					t.Fatalf("%d of %d directions: term %d is %v, want %v", dim, cols, i, got, want)
				}
				if i < count && !(math.Abs(ceiling-got-doubts[i]) <= 0x1p-23*math.Abs(got)+doubts[i]/100) {
					t.Fatalf("%d of %d directions: term %d has the doubt %v, want %v", dim, cols, i, ceiling-got, doubts[i])
				}
			}
		}
	})
}

func TestSpheresSum(t *testing.T) {
	arenas := newArenas(t, 4, 1<<14)
	onEveryTier(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 1))
		draw := between(rng, -1, 1)
		for trial, shape := range [][3]int{{1, 1, 1}, {33, 2, 9}, {70, 9, 4}, {32, 40, 3}, {400, 30, 6}} {
			count, cols, queries, p := shape[0], shape[1], shape[2], placements[trial%2]
			g, peaks, means := NewGaussians(count, cols, 0), make([]float32, count), arenas[0].place(p, count, cols, 0, draw)
			for i := range peaks {
				peaks[i] = -20*float32(trial) + draw() - 1
			}
			const h = 0.75
			g.columns = guarded(arenas[1], p, g.columns)
			g.SetRun(0, peaks, means, zeros(0, cols), Repeat([]float32{-h}, count))
			s := NewSpheres(g, h)
			s.levels = guarded(arenas[2], p, s.levels)
			probes, omitted := arenas[3].place(p, queries, cols+ProbeExtra, 1, draw), []int32{0, 31, 32}[:trial%2*3]
			want := make([]float64, queries)
			for i := range want {
				probe := probes.Data[i*probes.Stride:][:probes.Cols]
				query := slices.Clone(probe[:cols])
				logScale := s.Aim(probe, query)
				for id, peak := range peaks {
					if !slices.Contains(omitted, int32(id)) {
						want[i] += math.Exp(float64(peak) - h*SquaredDistance(query, 1, means.Data[id*cols:][:cols], 1, nil) - logScale)
					}
				}
			}
			totals := make([]float32, queries)
			s.Sum(totals, probes, 0, g.Blocks(), omitted)
			for i, want := range want {
				var alone [1]float32
				s.Sum(alone[:], Row(probes.Data[i*probes.Stride:][:probes.Cols]), 0, g.Blocks(), omitted)
				if !(math.Abs(float64(totals[i])-want) <= 2e-5*want) || alone[0] != totals[i] {
					t.Fatalf("%d×%d: sum %d is %v, and alone %v, want %v", count, cols, i, totals[i], alone[0], want)
				}
			}
		}
	})
}

func (b Block) from(row int) Block {
	return Block{b.Rows - row, b.Cols, b.Stride, b.Data[row*b.Stride:]}
}

func TestMixesSquares(t *testing.T) {
	const items, rows = 3, 5
	arenas := newArenas(t, 5, 1<<12)
	onEveryTier(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 1))
		draw := between(rng, -1, 1)
		for dim := 1; dim <= 2*TileRows()+1; dim++ {
			count, cols, p := 1+dim%4, Lanes()+dim%3*PanelWidth()/2/Lanes()*Lanes(), placements[dim%2]
			m, x, dst := NewMixes(items, rows, count, dim), arenas[0].place(p, rows, cols, 1, draw), arenas[1].place(p, items-1, cols, 2, draw)
			m.sources, m.weights, m.shapes = guarded(arenas[2], p, m.sources), guarded(arenas[3], p, m.weights), guarded(arenas[4], p, m.shapes)
			for item := range items {
				sources, weights, want := make([]int32, count), m.Weights(item), make([]float64, cols)
				for i := range sources {
					sources[i] = rng.Int32N(rows)
				}
				m.SetSources(item, sources)
				for i := range weights.Data {
					weights.Data[i] = draw()
				}
				for mix := range dim {
					offset, scale := draw(), draw()
					m.SetShape(item, mix, offset, scale)
					for j := range want {
						along := -float64(offset)
						for i, source := range sources {
							along += weights.at(mix, i) * x.at(int(source), j)
						}
						want[j] += math.Pow(float64(scale)*along, 2)
					}
				}
				m.Squares(dst, max(0, item-1), x)
				for j, want := range want {
					if got := dst.at(min(item, 1), j); !near(got, want, 1e-5) || !dst.gapsIntact() {
						t.Fatalf("%d mixes of %d: item %d has %v in column %d, want %v", dim, count, item, got, j, want)
					}
				}
			}
		}
	})
}
