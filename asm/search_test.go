package asm

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"
)

var placements = []placement{againstLowGuard, againstHighGuard}

func gap64(x, y []float32, a, b float64) (squared float64) {
	for j := range x {
		d := a*float64(x[j]) - b*float64(y[j])
		squared += d * d
	}
	return squared
}

func TestSquaredDistanceOfOnesAndZeros(t *testing.T) {
	onEveryTier(t, func(t *testing.T) {
		for d := 1; d <= 130; d++ {
			between := func(v float32) []float32 {
				x := make([]float32, d+2)
				for j := range x {
					x[j] = v
				}
				x[0], x[d+1] = nan, nan
				return x[1 : d+1]
			}
			if got := SquaredDistance(between(1), 1, between(0), 1, nil); got != float64(d) {
				t.Fatalf("width %d gives %v", d, got)
			}
		}
	})
}

func TestSquaredDistanceHasTheSameBitsOnEveryTier(t *testing.T) {
	arenas := newArenas(t, 2, 2*distanceStretch+40)
	var first []float64
	onEveryTier(t, func(t *testing.T) {
		rng, n := rand.New(rand.NewPCG(1, 1)), 0
		for _, d := range []int{0, 1, 15, 16, 17, 31, 32, 100, 784, 2*distanceStretch + 37} {
			for _, p := range placements {
				for _, scales := range [][2]float64{{1, 1}, {1, 0}, {0.3, 1e-20}} {
					x, y := arenas[0].place(p, 1, d, 0, between(rng, -3e30, 3e30)).Data, arenas[1].place(p, 1, d, 0, between(rng, -1e29, 1e30)).Data
					got := SquaredDistance(x, scales[0], y, scales[1], y)
					if want := gap64(x, y, scales[0], scales[1]); !near(got, want, float64(d+8)*0x1p-53) {
						t.Fatalf("width %d, scales %v: got %v, want %v", d, scales, got, want)
					}
					if active == Go {
						first = append(first, got)
					} else if got != first[n] {
						t.Fatalf("width %d, scales %v: got %v, but plain Go gives %v", d, scales, got, first[n])
					}
					n++
				}
			}
		}
	})
}

func TestBlockSquares(t *testing.T) {
	arenas := newArenas(t, 3, 2*20*BlockRows)
	onEveryTier(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		for d := 1; d <= 20; d++ {
			for sides, measure := range map[int]func(*Column, []Column, []float32, float32) uint32{1: PointSquares, 2: BoxSquares} {
				p, draw := placements[d%2], between(rng, -1, 1)
				block := unsafe.Slice((*Column)(unsafe.Pointer(&arenas[0].place(p, sides*d, BlockRows, 0, draw).Data[0])), sides*d)
				for j := 0; sides == 2 && j < d; j++ {
					for i, low := range block[2*j] {
						block[2*j+1][i] = low + rng.Float32()
					}
				}
				query, squares := arenas[1].place(p, 1, d, 0, draw).Data, (*Column)(arenas[2].place(p, 1, BlockRows, 0, draw).Data)
				measure(squares, block, query, 0)
				limit := squares[d]
				within := measure(squares, block, query, limit)
				for i, got := range squares {
					want := 0.0
					for j, q := range query {
						gap := float64(max(0, block[sides*j][i]-q, q-block[sides*j+sides-1][i]))
						want += gap * gap
					}
					if flagged := within>>i&1 == 1; !near(float64(got), want, 1e-6) || flagged != (got <= limit) {
						t.Fatalf("%d sides, width %d, lane %d: got %v, want %v; flagged %v at the limit %v", sides, d, i, got, want, flagged, limit)
					}
				}
			}
		}
	})
}

// onEveryFilter runs test on each form of the filter that this CPU has.
func onEveryFilter(t *testing.T, test func(t *testing.T)) {
	defer func() { dotsBytes = hasByteDot() }()
	for _, dotsBytes = range map[bool][]bool{false: {false}, true: {false, true}}[hasByteDot()] {
		onEveryTier(t, test)
	}
}

// guarded moves s against a guard page.
func guarded[T any](a arena, p placement, s []T) []T {
	words := len(s) * int(unsafe.Sizeof(s[0])) / 4
	moved := unsafe.Slice((*T)(unsafe.Pointer(&a.place(p, 1, words, 0, func() float32 { return nan }).Data[0])), len(s))
	copy(moved, s)
	return moved
}

// decode returns the values of a code of the given width, in their own order.
func (c *Code) decode(width int) (y []float64) {
	bytes := c.bytes[:width]
	for n := vectorStretch(width); n > 0; n = vectorStretch(len(bytes)) {
		for j := range n {
			y = append(y, float64(bytes[j%(n/4)*4+j/(n/4)])*float64(c.scale))
		}
		bytes = bytes[n:]
	}
	for _, b := range bytes {
		y = append(y, float64(b)*float64(c.scale))
	}
	return y
}

func TestSlackBoundsTheRounding(t *testing.T) { onEveryTier(t, slackBoundsTheRounding) }

func slackBoundsTheRounding(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 3))
	var c Code
	for _, size := range []float32{0, 1e-44, 1e-20, 1e-11, 1, 1e11} {
		for _, d := range []int{1, 2, 5, 64, 200, 1001, 2200} {
			y := make([]float32, d)
			for j := range y {
				y[j] = size * float32(rng.NormFloat64())
			}
			c.RoundRow(y)
			moved := 0.0
			for j, v := range c.decode(d) {
				moved = math.Hypot(moved, v-float64(y[j]))
			}
			if slack := float64(c.Slack); slack < moved || slack > 1.01*moved+1e-4*float64(size)*float64(d)+1e-10 {
				t.Errorf("size %v, width %d: the slack is %v for a move of %v", size, d, slack, moved)
			}
		}
	}
	for _, wild := range []float32{1e13, float32(math.Inf(-1)), nan} {
		for _, d := range []int{3, 200} {
			for _, at := range []int{1, d / 2, d - 1} {
				y := slices.Repeat([]float32{1}, d)
				y[at] = wild
				if c.RoundRow(y); !math.IsInf(float64(c.Slack), 1) {
					t.Errorf("%v at %d of %d has the slack %v", wild, at, d, c.Slack)
				}
			}
		}
	}
}

func TestFilter(t *testing.T) {
	arenas := newArenas(t, 2+MaxFilterQueries, 1<<19)
	shapes := [][2]int{{1, 1}, {15, 3}, {17, 4}, {64, 5}, {65, 130}, {200, 33}, {FilterStep + FilterRows, 2}}
	if !testing.Short() || slowness > 1 {
		shapes = append(shapes, [2]int{66, 4*callWords/64 + 9}) // takes several calls
	}
	onEveryFilter(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 4))
		for trial, shape := range shapes {
			rows, width, p := shape[0], shape[1], placements[trial%2]
			vector := func(i int) []float32 {
				y := make([]float32, width)
				for j := range y {
					// Constant vectors reach the greatest sums that 16 bits must hold.
					y[j] = [...]float32{1, -2, float32(rng.NormFloat64())}[min(i, 2)]
				}
				return y
			}
			codes, rounded := NewCodes(rows, width), make([]Code, rows)
			codes.data = guarded(arenas[0], p, codes.data[:len(codes.data)-lineWords])
			for i := range rounded {
				rounded[i].RoundRow(vector(rows - 1 - i))
				codes.Set(i, &rounded[i])
			}
			hits, lo := &guarded(arenas[1], p, make([]Hits, 1))[0], (rows-1)/FilterStep/2%2*FilterStep
			lo = max(lo, rows-FilterRows)
			var queries []FilterQuery
			for i := range FilterQueries() {
				code := new(Code)
				code.RoundQuery(vector(i))
				code.bytes = guarded(arenas[2+i], p, code.bytes)
				queries = append(queries, FilterQuery{code, float32(math.Sqrt(2 * float64(width)))})
				codes.Filter(hits, queries, lo, rows)
				for i, q := range queries {
					checkHits(t, hits, i, q, rounded[lo:])
				}
			}
		}
	})
}

func checkHits(t *testing.T, hits *Hits, i int, q FilterQuery, rows []Code) {
	t.Helper()
	for j, row := range rows {
		var want, norms float64
		y := q.Code.decode(len(row.bytes))
		for n, x := range row.decode(len(row.bytes)) {
			want, norms = want+(x-y[n])*(x-y[n]), norms+x*x+y[n]*y[n]
		}
		if got := float64(hits.Squares[i][j]); got > want || got < want-0x1p-19*norms {
			t.Fatalf("query %d, row %d of %d: the square is %v, want %v", i, j, len(rows), got, want)
		}
		reach := float64(q.Radius) + float64(q.Code.Slack) + float64(row.Slack)
		if flagged := hits.Flags[i][j/64]>>(j%64)&1 == 1; flagged != (want <= reach*reach) && !(flagged && near(want, reach*reach, 1e-4)) {
			t.Fatalf("query %d, row %d of %d: flagged is %v at %v, with a reach of %v", i, j, len(rows), flagged, math.Sqrt(want), reach)
		}
	}
	if last := len(rows) - 1; hits.Flags[i][last/64]>>(last%64) > 1 {
		t.Fatalf("query %d has flags past the last of %d rows", i, len(rows))
	}
}

func TestReflagGivesTheFiltersFlags(t *testing.T) {
	onEveryFilter(t, func(t *testing.T) {
		rng, hits := rand.New(rand.NewPCG(1, 5)), new(Hits)
		var code Code
		for _, rows := range []int{1, 31, 33, 64, 200} {
			codes := NewCodes(rows, 2)
			for i := range rows {
				code.RoundRow([]float32{rng.Float32(), rng.Float32()})
				codes.Set(i, &code)
			}
			code.RoundQuery([]float32{0.5, 0.5})
			codes.Filter(hits, []FilterQuery{{&code, 0.4}, {&code, 0}}, 0, rows)
			codes.Reflag(hits, 1, FilterQuery{&code, 0.4}, rows)
			if words := (rows + FilterStep - 1) / FilterStep; !slices.Equal(hits.Flags[1][:words], hits.Flags[0][:words]) {
				t.Errorf("%d rows have the flags %x, want %x", rows, hits.Flags[1][:words], hits.Flags[0][:words])
			}
		}
	})
}

func TestOrder(t *testing.T) {
	onEveryTier(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 6))
		for n := range BlockRows + 1 {
			keys, want := make([]float32, n), make([]uint8, n)
			for i := range keys {
				keys[i], want[i] = [...]float32{-3, 0, 1e-30, 1, 1.001, 5, float32(math.Inf(1))}[rng.IntN(7)], uint8(i)
			}
			slices.SortStableFunc(want, func(a, b uint8) int { return cmp.Compare(max(keys[a], 0), max(keys[b], 0)) })
			if got := Order(keys); !slices.Equal(got[:n], want) {
				t.Fatalf("%v have the order %v, want %v", keys, got[:n], want)
			}
		}
	})
}

func TestRowCodesGiveTheSquaresOfPanels(t *testing.T) {
	arenas := newArenas(t, 1, 1<<13)
	onEveryFilter(t, func(t *testing.T) {
		const rows = 2 * FilterStep
		rng, want, got := rand.New(rand.NewPCG(1, 7)), new(Hits), new(Hits)
		var code Code
		for _, width := range []int{130, 1, 64, 65} {
			y := make([]float32, width)
			draw := func(constant bool) []float32 {
				for j := range y {
					if y[j] = 1; !constant {
						y[j] = float32(rng.NormFloat64())
					}
				}
				return y
			}
			panels, byRow := NewCodes(rows, width), NewRowCodes(rows, width)
			byRow.data = guarded(arenas[0], againstHighGuard, byRow.data)
			for i := range rows {
				code.RoundRow(draw(i%8 == 0))
				panels.Set(i, &code)
				byRow.Set(i, &code)
			}
			code.RoundQuery(draw(width == 64))
			queries := []FilterQuery{{&code, float32(math.Sqrt(2 * float64(width)))}}
			panels.Filter(want, queries, FilterStep, rows)
			run := byRow.Run(NewCodes(FilterStep, width), FilterStep, rows)
			run.Filter(got, queries, 0, FilterStep)
			for j, square := range want.Squares[0][:FilterStep] {
				alone := byRow.Square(FilterStep+j, &code, 0)
				if got.Squares[0][j] != square || got.Flags[0][0] != want.Flags[0][0] || math.Abs(float64(alone-square)) > 1e-6*float64(width) {
					t.Fatalf("width %d, row %d: the square is %v in a run and %v alone, want %v", width, j, got.Squares[0][j], alone, square)
				}
			}
		}
	})
}
