package knn

import (
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/pangolin-ml/pangolin/mat"
)

func TestAddAndRemoveMatchAMap(t *testing.T) {
	withEachStrategy(t, func(t *testing.T, config Config) {
		const cols = 3
		x, rows, nextID := must(Fit(t.Context(), mat.New(0, cols), config)), map[int][]float32{}, 0
		rng := rand.New(rand.NewPCG(1, 1))
		for step := range uint64(60) {
			if ids := x.IDs(); step%3 == 2 {
				share := []float64{0.02, 0.1, 0.4, 1}[rng.IntN(4)]
				ids = slices.DeleteFunc(ids, func(int) bool { return rng.Float64() >= share })
				if err := x.Remove(t.Context(), ids...); err != nil {
					t.Fatal(err)
				}
				for _, id := range ids {
					if delete(rows, id); x.Row(id) != nil {
						t.Fatalf("step %d: row %d is still there", step, id)
					}
				}
			} else {
				added := lattice(step, rng.IntN(1<<rng.IntN(9)), cols)
				if first := must(x.Add(t.Context(), added)); first != nextID {
					t.Fatalf("step %d: ids start at %d, want %d", step, first, nextID)
				}
				for i := range added.Rows {
					rows[nextID] = slices.Clone(added.Row(i))
					nextID++
				}
				clear(added.Data) // the index has its own copy
			}
			if step%10 == 9 {
				x = must(Load(must(x.MarshalBinary())))
			}
			if want := slices.Sorted(maps.Keys(rows)); !slices.Equal(x.IDs(), want) || x.Len() != len(want) {
				t.Fatalf("step %d: the ids are %v, want %v", step, x.IDs(), want)
			}
			query := lattice(step, 1, cols).Data
			expect(t, must(x.Search(nil, query, 12)), ranking(rows, query)[:min(12, len(rows))])
		}
	})
}

func TestRemovalFromCells(t *testing.T) {
	rows := clustered(1, 1100, 8)
	x := must(Fit(t.Context(), rows, Config{Strategy: Filter}))
	before := must(x.Search(nil, rows.Row(5), 8))
	if err := x.Remove(t.Context(), before[0].ID, before[1].ID); err != nil {
		t.Fatal(err)
	}
	expect(t, must(x.Search(nil, rows.Row(5), 6)), before[2:])
}

func TestAddingOneAtATimeKeepsFewParts(t *testing.T) {
	x := must(Fit(t.Context(), mat.New(0, 1), Config{}))
	for i := range 300 {
		must(x.Add(t.Context(), column(float32(i))))
		if parts := len(x.current.Load().parts); parts > 5 {
			t.Fatalf("%d rows are in %d parts", i+1, parts)
		}
	}
}

func TestViewSharesTheRows(t *testing.T) {
	x := must(Fit(t.Context(), column(1, 2), Config{}))
	must(x.WithWorkers(1).Add(t.Context(), column(3)))
	expect(t, must(x.Search(nil, []float32{3}, 1)), []Neighbor{{2, 0}})
}

func TestFitCopiesUnlessItBorrows(t *testing.T) {
	for _, borrow := range []bool{false, true} {
		rows := lattice(1, 4, 3).View(1, 1, 2, 2)
		x := must(Fit(t.Context(), rows, Config{Borrow: borrow}))
		if shared := &x.Row(1)[0] == &rows.Row(1)[0]; shared != borrow || !slices.Equal(x.Row(1), rows.Row(1)) {
			t.Errorf("with Borrow %v, shared is %v and the row is %v", borrow, shared, x.Row(1))
		}
	}
}

// Rows come and go in equal pairs, so a search that saw half of a change would find an odd one.
func TestSearchSeesOneMoment(t *testing.T) {
	withEachStrategy(t, func(t *testing.T, config Config) {
		x := must(Fit(t.Context(), mat.New(40, 1), config))
		var readers sync.WaitGroup
		for range 4 {
			readers.Add(1)
			go func() {
				defer readers.Done()
				for range 20 {
					found := must(x.WithinBatch(t.Context(), nil, column(0, 0), 100))
					if len(found[0])%2 != 0 || !slices.Equal(found[0], found[1]) {
						t.Errorf("found %v and %v", found[0], found[1])
					}
				}
			}()
		}
		for i := range 40 {
			must(x.Add(t.Context(), column(float32(i), float32(i))))
			if err := x.Remove(t.Context(), 2*i, 2*i+1); err != nil {
				t.Error(err)
			}
		}
		readers.Wait()
	})
}
