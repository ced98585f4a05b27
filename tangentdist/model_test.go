package tangentdist

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
)

// Rows in these tests are colour images of 3×4, or tables as wide.
const testWidth = 24

func testImage(t testing.TB) *Image {
	return must(NewImage(ImageConfig{Height: 3, Width: 4, Channels: 2}))(t)
}

// A sourceFunc is a source with no other methods.
type sourceFunc func(dst mat.Matrix, values, x []float32) error

func (f sourceFunc) Tangents(dst mat.Matrix, values, x []float32) error { return f(dst, values, x) }

// untidy gives the squares twice, one that all points share, and one of no strength.
var untidy = sourceFunc(func(dst mat.Matrix, values, x []float32) error {
	for j, v := range x {
		for i, tangent := range [...]float32{v * v, -4 * v * v, 1000, float32(j)} {
			dst.Set(i, j, tangent)
		}
	}
	copy(values, []float32{1, 1, 1, 0})
	return nil
})

// onEverySetup runs a test for each kind of source, with each choice of sides.
func onEverySetup(t *testing.T, test func(t *testing.T, c Config)) {
	encoder := must(ae.Fit(t.Context(), gaussianRows(9, 16, testWidth), ae.Config{Kind: ae.Contractive, Hidden: []int{6}, Epochs: 1}))(t)
	for name, c := range map[string]Config{
		"image":   {Source: testImage(t)},
		"pca":     {Dim: 2},
		"encoder": {Source: encoder, Dim: 3},
		"untidy":  {Source: untidy, Dim: 4, Penalty: Off},
	} {
		for _, c.Sides = range []Sides{Both, Query, Rows} {
			t.Run(fmt.Sprint(name, "/", c.Sides), func(t *testing.T) { test(t, c) })
		}
	}
}

func classesOf(rows int) []int {
	labels := make([]int, rows)
	for i := range labels {
		labels[i] = i % 3
	}
	return labels
}

// chart returns a point as the model compares it, and its tangents, in float64.
func chart(t *testing.T, m *Model, x []float32, wanted bool) (point []float64, tangents [][]float64) {
	point = widen(x)
	if m.image != nil {
		point = gaussianFilter(m.image.config, point, m.image.config.Blur, false, false)
	}
	switch {
	case !wanted:
		return point, nil
	case m.image != nil:
		return point, simard(m.image.config, point)
	}
	dst, values := mat.New(m.Dim(), len(x)), make([]float32, m.Dim())
	if err := m.Tangents(dst, values, x); err != nil {
		t.Fatal(err)
	}
	for i, value := range values {
		if value > 0 {
			tangents = append(tangents, widen(dst.Row(i)))
		}
	}
	return point, tangents
}

func TestSearchRanksTheShortlistByLeastSquares(t *testing.T) {
	rows, query := gaussianRows(1, 12, testWidth), gaussianRows(2, 1, testWidth).Data
	onEverySetup(t, func(t *testing.T, c Config) {
		for _, s := range []struct{ shortlist, k, ranked int }{{All, 20, 12}, {6, 3, 6}, {2, 4, 4}} {
			c.Shortlist = s.shortlist
			m := must(Fit(t.Context(), rows, nil, c))(t)
			measure := func(list []knn.Neighbor, ofQuery, ofRow bool) {
				for i, n := range list {
					x, a := chart(t, m, query, ofQuery)
					y, b := chart(t, m, rows.Row(n.ID), ofRow)
					list[i].Distance = leastSquares(x, y, a, b, max(0, m.Config().Penalty))
				}
				slices.SortFunc(list, func(a, b knn.Neighbor) int { return cmp.Compare(a.Distance, b.Distance) })
			}
			want := make([]knn.Neighbor, rows.Rows)
			for i := range want {
				want[i].ID = i
			}
			measure(want, false, false)
			measure(want[:s.ranked], c.Sides != Rows, c.Sides != Query)
			want = want[:min(s.k, s.ranked)]
			got := must(m.Search(nil, query, s.k))(t)
			if !slices.EqualFunc(got, want, func(a, b knn.Neighbor) bool { return a.ID == b.ID && near(a.Distance, b.Distance, 1e-4*b.Distance) }) {
				t.Errorf("%+v: got %v, want %v", s, got, want)
			}
		}
	})
}

func TestEveryFormOfQueryGivesTheSameBits(t *testing.T) {
	rows, queries := gaussianRows(1, 20, testWidth), gaussianRows(2, 7, testWidth+3).View(0, 1, 7, testWidth)
	onEverySetup(t, func(t *testing.T, c Config) {
		c.Shortlist, c.Workers, c.Vote = 5, 1, knn.Gaussian
		serial := must(Fit(t.Context(), rows, classesOf(20), c))(t)
		c.Workers = 3
		for _, m := range []*Model{serial.WithWorkers(2), must(Fit(t.Context(), rows, classesOf(20), c))(t)} {
			lists := must(m.SearchBatch(t.Context(), nil, queries, 3))(t)
			classes, shares := make([]int, 7), mat.New(7, m.Classes())
			tangents, values := mat.New(7*m.Dim(), testWidth), mat.New(7, m.Dim())
			if err := errors.Join(m.ClassifyBatch(t.Context(), classes, shares, queries), m.TangentsBatch(t.Context(), tangents, values, queries)); err != nil {
				t.Fatal(err)
			}
			for i, list := range lists {
				share, plane, value := make([]float32, 3), mat.New(m.Dim(), testWidth), make([]float32, m.Dim())
				if alone := must(serial.Search(nil, queries.Row(i), 3))(t); !slices.Equal(list, alone) {
					t.Errorf("query %d finds %v, and alone %v", i, list, alone)
				}
				if class := must(serial.Classify(share, queries.Row(i)))(t); class != classes[i] || !slices.Equal(share, shares.Row(i)) {
					t.Errorf("query %d has the shares %v, and alone %v", i, shares.Row(i), share)
				}
				err := serial.Tangents(plane, value, queries.Row(i))
				if err != nil || !slices.Equal(value, values.Row(i)) || !slices.Equal(plane.Data, tangents.Slice(i*m.Dim(), (i+1)*m.Dim()).Data) {
					t.Errorf("query %d has other tangents alone (%v)", i, err)
				}
			}
		}
	})
}

func TestPlanesMadeOnDemandMatchStoredOnes(t *testing.T) {
	rows, queries := gaussianRows(1, 20, testWidth), gaussianRows(2, 5, testWidth)
	stored := must(Fit(t.Context(), rows, nil, Config{Source: testImage(t)}))(t)
	lean := stored.WithWorkers(0)
	lean.stored = mat.Matrix{} // as for many images
	results := func(m *Model) []any {
		return []any{
			must(m.Search(nil, queries.Row(0), 4))(t),
			must(m.SearchBatch(t.Context(), nil, queries, 4))(t),
			must(m.SearchSelf(t.Context(), nil, nil, 4))(t),
		}
	}
	if got, want := results(lean), results(stored); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSearchSelfLeavesOnlyItselfOut(t *testing.T) {
	rows := gaussianRows(1, 10, testWidth)
	copy(rows.Row(3), rows.Row(0))
	copy(rows.Row(7), rows.Row(0))
	onEverySetup(t, func(t *testing.T, c Config) {
		m := must(Fit(t.Context(), rows, nil, c))(t)
		for i, got := range must(m.SearchSelf(t.Context(), nil, nil, 10))(t) {
			want := slices.DeleteFunc(must(m.Search(nil, rows.Row(i), 10))(t), func(n knn.Neighbor) bool { return n.ID == i })
			if !slices.Equal(got, want) || i == 3 && !slices.Equal(got[:2], []knn.Neighbor{{ID: 0}, {ID: 7}}) {
				t.Errorf("row %d: got %v, want %v", i, got, want)
			}
		}
	})
}

func TestDegenerateRowsWorkWithDefaults(t *testing.T) {
	for _, rows := range []mat.Matrix{mat.New(1, 1), mat.New(1, 4), mat.New(5, 4), gaussianRows(1, 2, 3), gaussianRows(1, 50, 1)} {
		for _, source := range []Source{nil, must(NewImage(ImageConfig{Height: 1, Width: rows.Cols}))(t)} {
			m := must(Fit(t.Context(), rows, classesOf(rows.Rows), Config{Source: source}))(t)
			if got := must(m.Search(nil, rows.Row(0), 1))(t); got[0] != (knn.Neighbor{}) || m.Config().K < 1 {
				t.Errorf("%d×%d: row 0 finds %v, with K=%d", rows.Rows, rows.Cols, got, m.Config().K)
			}
		}
	}
}

func TestBadInputIsNamed(t *testing.T) {
	ctx, rows, spoilt := t.Context(), gaussianRows(1, 6, testWidth), gaussianRows(1, 6, testWidth)
	spoilt.Set(4, 2, float32(math.NaN()))
	m, unlabelled := must(Fit(ctx, rows, classesOf(6), Config{Dim: 1}))(t), must(Fit(ctx, rows, nil, Config{Dim: 1}))(t)
	failure := func(_ any, err error) error { return err }
	fit := func(c Config) error { return failure(Fit(ctx, rows, nil, c)) }
	giving := func(tangent, value float64) Source {
		return sourceFunc(func(dst mat.Matrix, values, _ []float32) error {
			dst.Data[0], values[0] = float32(tangent), float32(value)
			return nil
		})
	}
	narrow := must(ae.Fit(ctx, gaussianRows(1, 4, 3), ae.Config{Hidden: []int{2}, Epochs: 1}))(t)
	for i, c := range []struct {
		got, want error
		mention   string
	}{
		{failure(Fit(ctx, mat.Matrix{}, nil, Config{})), ErrShape, "0×0"},
		{failure(Fit(ctx, spoilt, nil, Config{})), ErrValue, "row 4, column 2"},
		{failure(Fit(ctx, rows, []int{0}, Config{})), ErrShape, "1 labels"},
		{failure(Fit(ctx, rows, []int{0, 0, -1, 0, 0, 0}, Config{})), ErrValue, "row 2"},
		{failure(Fit(ctx, mat.New(1, 300), nil, Config{Dim: 257})), ErrConfig, "limit"},
		{fit(Config{Dim: -1}), ErrConfig, "Dim"},
		{fit(Config{Dim: 25}), ErrConfig, "Dim"},
		{fit(Config{Dim: 8, Source: testImage(t)}), ErrConfig, "Dim"},
		{fit(Config{Shortlist: -2}), ErrConfig, "Shortlist"},
		{fit(Config{Penalty: -2}), ErrConfig, "penalty"},
		{fit(Config{Sides: 3}), ErrConfig, "sides"},
		{fit(Config{Rule: knn.Rule{K: -1}}), ErrConfig, "K"},
		{fit(Config{Neighbors: 2, Source: untidy}), ErrConfig, "Neighbors"},
		{fit(Config{Source: new(Image)}), ErrConfig, "images"},
		{fit(Config{Source: narrow, Dim: 1, Sides: Query}), ErrShape, "columns"},
		{fit(Config{Source: giving(math.Inf(1), 1), Dim: 1}), ErrValue, "tangent 0"},
		{fit(Config{Source: giving(1, math.NaN()), Dim: 1}), ErrValue, "strength"},
		{failure(m.Search(nil, rows.Row(0), 0)), ErrConfig, "k is 0"},
		{failure(m.Search(nil, rows.Row(0)[1:], 1)), ErrShape, "23 columns"},
		{failure(m.Search(nil, spoilt.Row(4), 1)), ErrValue, "column 2"},
		{failure(m.SearchBatch(ctx, nil, spoilt, 1)), ErrValue, "row 4, column 2"},
		{failure(m.SearchSelf(ctx, nil, []int{6}, 1)), ErrValue, "row 6"},
		{failure(m.Classify(make([]float32, 2), rows.Row(0))), ErrShape, "probabilities"},
		{failure(unlabelled.Classify(nil, rows.Row(0))), ErrConfig, "labels"},
		{m.ClassifyBatch(ctx, make([]int, 5), mat.Matrix{}, rows), ErrShape, "5 results"},
		{m.TangentsBatch(ctx, mat.New(5, testWidth), mat.New(6, 1), rows), ErrShape, "destination"},
	} {
		if !errors.Is(c.got, c.want) || !strings.Contains(c.got.Error(), c.mention) {
			t.Errorf("case %d: got %v, want %v with %q", i, c.got, c.want, c.mention)
		}
	}
}
