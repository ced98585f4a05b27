package pangolin

import (
	"cmp"
	"context"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pangolin-ml/pangolin/internal/sharedtest"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/tangentdist"
)

// labelled returns a surface whose rows are labelled by the sign of column b.
func labelled(n int) *dataset.Data {
	data := surface(n, mixedUnits)
	for i := range n {
		label := "up"
		if data.X.At(i, 1) < 0 {
			label = "down"
		}
		data.Labels = append(data.Labels, label)
	}
	return data
}

// scan lists data's rows by their distance from x, with column j in the given unit.
func scan(data *dataset.Data, x []float32, unit func(j int) float64) (all []knn.Neighbor) {
	for i := range data.X.Rows {
		sum := 0.0
		for j, v := range x {
			sum += math.Pow((data.At(i, j)-float64(v))/unit(j), 2)
		}
		all = append(all, knn.Neighbor{ID: i, Distance: math.Sqrt(sum)})
	}
	slices.SortStableFunc(all, func(a, b knn.Neighbor) int { return cmp.Compare(a.Distance, b.Distance) })
	return all
}

func sameNeighbors(got, want []knn.Neighbor) bool {
	return slices.EqualFunc(got, want, func(g, w knn.Neighbor) bool {
		return g.ID == w.ID && math.Abs(g.Distance-w.Distance) <= 1e-4*(1+w.Distance)
	})
}

func TestNeighborsMatchAScan(t *testing.T) {
	const n, k = 60, 4
	plain, withLabels := surface(n, mixedUnits), labelled(n)
	for data, unit := range map[*dataset.Data]func(int) float64{
		plain:      func(int) float64 { return 1 },
		withLabels: func(j int) float64 { _, deviation := moments(withLabels, j); return deviation },
	} {
		m := train(t, data, Config{Method: KNN{}})
		radius := 0.7 * scan(data, data.X.Row(0), unit)[n/2].Distance
		nearest, err1 := m.NeighborsBatch(t.Context(), nil, data, k)
		within, err2 := m.WithinBatch(t.Context(), nil, data, radius)
		others, err3 := m.NeighborsSelf(t.Context(), nil, nil, k)
		othersWithin, err4 := m.WithinSelf(t.Context(), nil, nil, radius)
		must(t, cmp.Or(err1, err2, err3, err4))
		for i := range n {
			all := scan(data, data.X.Row(i), unit)
			inside := slices.DeleteFunc(slices.Clone(all), func(n knn.Neighbor) bool { return n.Distance > radius })
			one, err1 := m.Neighbors(nil, data.X.Row(i), k)
			oneWithin, err2 := m.Within(nil, data.X.Row(i), radius)
			must(t, cmp.Or(err1, err2))
			if !sameNeighbors(one, all[:k]) || !slices.Equal(nearest[i], one) || !sameNeighbors(others[i], all[1:k+1]) {
				t.Fatalf("%v, row %d: got %v, %v and %v, want %v", m.Scaling(), i, one, nearest[i], others[i], all[:k+1])
			}
			if !sameNeighbors(oneWithin, inside) || !slices.Equal(within[i], oneWithin) || !sameNeighbors(othersWithin[i], inside[1:]) {
				t.Fatalf("%v, row %d: got %v, %v and %v, want %v", m.Scaling(), i, oneWithin, within[i], othersWithin[i], inside)
			}
		}
	}
}

func readLabelled(t *testing.T, text string) *dataset.Data {
	t.Helper()
	data, err := dataset.Read(strings.NewReader(text), dataset.Options{Label: "y"})
	must(t, err)
	return data
}

func TestEvaluationCountsEachClass(t *testing.T) {
	m := train(t, readLabelled(t, "x,y\n0,10\n1,9\n2,cat"), Config{Method: KNN{K: 1}})
	if got := m.Classes(); !slices.Equal(got, []string{"9", "10", "cat"}) {
		t.Errorf("classes %q", got)
	}
	got := evaluate(t, m, readLabelled(t, "x,y\n0,10\n1,10\n2,bird"), readLabelled(t, "x,y\n2,cat\n0,10"))
	want := Evaluation{Rows: 5, Classification: &Classification{Errors: 2, ErrorRate: 0.4, Classes: []ClassCounts{
		{"9", 0, 0, 1}, {"10", 3, 1, 2}, {"bird", 1, 1, 0}, {"cat", 1, 0, 2},
	}}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got.Classification)
	}
	wantError(t, m.Evaluate(t.Context(), &got, read(t, "x\n1")), ErrColumn, "labels")
}

func TestUnsetKOutvotesWrongLabels(t *testing.T) {
	data := labelled(200)
	for i := 0; i < 200; i += 6 {
		data.Labels[i] = map[string]string{"up": "down", "down": "up"}[data.Labels[i]]
	}
	if used, _ := train(t, data, Config{Method: KNN{}}).KNN(); used.K < 3 {
		t.Errorf("chose K = %d", used.K)
	}
}

// everyKNN trains each of the estimators, and one with each source of tangents.
func everyKNN(t *testing.T, data *dataset.Data) map[string]*Model {
	unlabelled, images := *data, *data
	unlabelled.Labels, images.Shape = nil, dataset.Shape{Height: 2, Width: 2}
	return map[string]*Model{
		"index":          train(t, &unlabelled, Config{Method: KNN{Metric: knn.Cosine, K: 2}}),
		"classifier":     train(t, data, Config{Method: KNN{Vote: knn.Gaussian}}),
		"pca":            train(t, data, Config{Method: KNN{Tangents: LocalPCA{Neighbors: 6}, Dim: 2}}),
		"pca, no labels": train(t, &unlabelled, Config{Method: KNN{Tangents: LocalPCA{}, Dim: 1, Sides: tangentdist.Rows}}),
		"image":          train(t, &images, Config{Method: KNN{Tangents: ImageTangents{Blur: 0.5}, Dim: 2, Shortlist: 9}}),
		"learned":        train(t, data, Config{Method: KNN{Tangents: train(t, data, quick), Dim: 2}, Scaling: ScaleUnit}),
	}
}

func TestKNNSurvivesSaving(t *testing.T) {
	data, path := labelled(40), filepath.Join(t.TempDir(), "model")
	for name, m := range everyKNN(t, data) {
		must(t, m.Save(path))
		loaded, err := LoadFile(path)
		must(t, err)
		before, err1 := m.MarshalBinary()
		after, err2 := loaded.WithWorkers(3).MarshalBinary()
		want, err3 := m.NeighborsBatch(t.Context(), nil, data, 5)
		got, err4 := loaded.NeighborsBatch(t.Context(), nil, data, 5)
		must(t, cmp.Or(err1, err2, err3, err4))
		if !slices.Equal(before, after) || !reflect.DeepEqual(got, want) || !reflect.DeepEqual(evaluate(t, m, data), evaluate(t, loaded, data)) {
			t.Errorf("%s: the loaded model differs", name)
		}
	}
}

func TestLearnedTangentsIgnoreTheUsersScaling(t *testing.T) {
	data := surface(40, [4]float64{10, 1, 0.3, 3})
	source := train(t, data, quick)
	x, raw, got, values := data.X.Row(7), mat.New(1, 4), mat.New(1, 4), make([]float32, 1)
	must(t, source.Tangents(raw, values, x))
	// The direction in which the reconstruction moves, by central differences.
	moved := mat.New(1, 4)
	for _, h := range []float32{0.01, -0.01} {
		end, image := slices.Clone(x), make([]float32, 4)
		for j, v := range raw.Data {
			end[j] += h * v
		}
		must(t, source.Reconstruct(image, end))
		for j, v := range image {
			moved.Data[j] += v / h
		}
	}
	for _, scaling := range []Scaling{ScaleNone, ScaleUnit, ScaleStandard} {
		for step, want := range map[float64][]float32{tangentdist.Off: raw.Data, 0.01: moved.Data} {
			m := train(t, data, Config{Method: KNN{Tangents: source, Dim: 1, Step: step}, Scaling: scaling})
			must(t, m.Tangents(got, values, x))
			var along, square float64
			for j, v := range want {
				along, square = along+float64(v*got.Data[j]), square+float64(v*v)
			}
			if !(math.Abs(along*along/square-1) < 1e-4) {
				t.Errorf("%v, step %v: got %v, want the direction of %v", scaling, step, got.Data, want)
			}
		}
	}
}

func TestEconomiesChangeNoFile(t *testing.T) {
	for _, rows := range []func() *dataset.Data{
		func() *dataset.Data { return labelled(40) },
		func() *dataset.Data { return surface(40, mixedUnits) },
	} {
		data := rows()
		want, err := train(t, data, Config{Method: KNN{K: 1}}).MarshalBinary()
		if must(t, err); !reflect.DeepEqual(data, rows()) {
			t.Error("the data changed")
		}
		got, err := train(t, data, Config{Method: KNN{K: 1, SaveOnly: true}, Consume: true}).MarshalBinary()
		if must(t, err); !slices.Equal(got, want) {
			t.Error("the models differ")
		}
	}
}

func TestKNNRefuses(t *testing.T) {
	data, plain := labelled(20), surface(20, mixedUnits)
	swapped := *data
	swapped.Columns = []string{"b", "a", "c", "d"}
	encoder, index := train(t, data, quick), train(t, plain, Config{Method: KNN{}})
	for _, c := range []struct {
		data   *dataset.Data
		method KNN
		kind   error
		says   string
	}{
		{plain, KNN{Vote: knn.Distance}, ErrConfig, "labels"},
		{plain, KNN{K: -1}, ErrConfig, "K"},
		{data, KNN{Shortlist: 5}, ErrConfig, "Tangents"},
		{data, KNN{Tangents: LocalPCA{}, Metric: knn.Cosine}, ErrConfig, "Metric"},
		{data, KNN{Tangents: ImageTangents{}}, ErrConfig, "Shape"},
		{data, KNN{Tangents: index}, ErrConfig, "auto-encoder"},
		{data, KNN{Tangents: (*Model)(nil)}, ErrConfig, "auto-encoder"},
		{&swapped, KNN{Tangents: encoder}, ErrColumn, "order"},
		{read(t, "1,2\n3,4"), KNN{Tangents: encoder}, ErrShape, "2 columns"},
		{&dataset.Data{X: data.X, Labels: data.Labels[1:]}, KNN{}, ErrShape, "19 labels"},
		{&dataset.Data{X: data.X.Slice(0, 1), Labels: []string{"\xff"}}, KNN{}, ErrValue, "UTF-8"},
	} {
		_, err := Train(t.Context(), c.data, Config{Method: c.method})
		wantError(t, err, c.kind, c.says)
	}

	row := data.X.Row(0)
	_, err := index.Neighbors(nil, []float32{1, float32(math.NaN()), 3, 4}, 1)
	wantError(t, err, ErrValue, "row 0", `"b"`)
	_, err = index.Classify(nil, row)
	wantError(t, err, ErrKind, "labels")
	_, err = encoder.Neighbors(nil, row, 1)
	wantError(t, err, ErrKind, "cae")
	wantError(t, index.Encode(nil, row), ErrKind, "encode")
	wantError(t, index.Sample(t.Context(), new(dataset.Data), 1, SampleConfig{}), ErrKind, "sample")
	wantError(t, index.Tangents(mat.New(1, 4), make([]float32, 1), row), ErrKind, "tangents")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = Train(ctx, data, Config{Method: KNN{}})
	wantError(t, err, context.Canceled)
}

func TestProgressEndsWithTraining(t *testing.T) {
	data, calls := labelled(40), 0
	for _, source := range []TangentSource{nil, LocalPCA{}} {
		m := train(t, data, Config{Method: KNN{Tangents: source, Progress: func(int, int) { calls++ }}})
		during := calls
		if evaluate(t, m, data); during == 0 || calls != during {
			t.Errorf("%d calls during training, and %d in all", during, calls)
		}
		calls = 0
	}
}

func TestPenDigits(t *testing.T) {
	open := func(name string) *dataset.Data {
		data, err := dataset.Open(sharedtest.Path(t, "uci/"+name), dataset.Options{Label: "-1"})
		must(t, err)
		return data
	}
	m := train(t, open("pendigits.tra"), Config{Method: KNN{K: 1}, Scaling: ScaleNone})
	if e := evaluate(t, m, open("pendigits.tes")); e.Errors != 79 {
		t.Errorf("%d errors, and the published number is 79", e.Errors)
	}
}
