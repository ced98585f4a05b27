package pangolin

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
)

func TestQueriesAreInTheInputsUnits(t *testing.T) {
	data := surface(50, mixedUnits)
	m := train(t, data, quick)
	var batch, decoded dataset.Data
	codes := mat.Of(50, m.CodeWidth(), encode(t, m, data))
	must(t, m.ReconstructBatch(t.Context(), &batch, data))
	must(t, m.DecodeBatch(t.Context(), &decoded, codes))

	sum := 0.0
	for i := range data.X.Rows {
		z, want := make([]float32, 4), make([]float32, 4)
		for j := range z {
			mean, deviation := moments(data, j)
			z[j] = float32((data.At(i, j) - mean) / deviation)
		}
		must(t, m.AutoEncoder().Reconstruct(want, z))
		for j, v := range want {
			mean, deviation := moments(data, j)
			want[j] = float32(mean + deviation*float64(v))
			sum += math.Pow(float64(want[j])-data.At(i, j), 2)
		}

		code, row, fromCode := make([]float32, m.CodeWidth()), make([]float32, 4), make([]float32, 4)
		must(t, m.Encode(code, data.X.Row(i)))
		must(t, m.Reconstruct(row, data.X.Row(i)))
		must(t, m.Decode(fromCode, code))
		if !near(row, want, 1e-4) || !near(fromCode, want, 1e-4) || !near(decoded.X.Row(i), want, 1e-4) {
			t.Fatalf("row %d gives %v, %v and %v, want %v", i, row, fromCode, decoded.X.Row(i), want)
		}
		if !slices.Equal(code, codes.Row(i)) || !slices.Equal(row, batch.X.Row(i)) {
			t.Fatalf("row %d differs between the one-row and batch forms", i)
		}
	}

	part := func(lo, hi int) *dataset.Data { return &dataset.Data{X: data.X.Slice(lo, hi)} }
	e := evaluate(t, m, part(0, 0), part(0, 7), part(7, 50))
	if want := sum / 200; e.Rows != 50 || math.Abs(e.MSE/want-1) > 1e-4 {
		t.Errorf("evaluation %+v, want an MSE of %v", e, want)
	}
}

func TestColumnsAreFoundByName(t *testing.T) {
	m := train(t, read(t, "a,b\n1,20\n2,10\n4,70"), quick)
	want := encode(t, m, read(t, "a,b\n3,50\n1,15"))
	for _, text := range []string{"b,a\n50,3\n15,1", "x,B,y,A\n0,50,0,3\n9,15,9,1", "3,50\n1,15"} {
		if got := encode(t, m, read(t, text)); !slices.Equal(got, want) {
			t.Errorf("%q gives %v, want %v", text, got, want)
		}
	}
	wantError(t, m.Evaluate(t.Context(), new(Evaluation), read(t, "b\n50")), ErrColumn, `"a"`)
}

func TestReadOptions(t *testing.T) {
	opts := dataset.Options{Drop: []string{"0"}, Label: "-1"}
	data, err := dataset.Read(strings.NewReader("7,1,20,0\n8,2,10,1\n9,4,70,0"), opts)
	must(t, err)
	m := train(t, data, Config{Method: quick.Method, Dropped: opts.Drop})
	for _, text := range []string{"7,3,50,1", "7,3,50", "3,50"} {
		got, err := dataset.Read(strings.NewReader(text), m.ReadOptions(dataset.Options{}))
		if err != nil || !slices.Equal(got.X.Data, []float32{3, 50}) {
			t.Errorf("%q gives %v, error %v", text, got, err)
		}
	}
}

func TestTimesStayDistinct(t *testing.T) {
	var text strings.Builder
	for i := range 64 {
		fmt.Fprintf(&text, "%d,%d\n", 1_800_000_000+i, i)
	}
	linear := AutoEncoder{Hidden: []int{1}, Activation: ae.Linear, Epochs: 200, Rate: 0.03}
	m := train(t, read(t, text.String()), Config{Method: linear})

	later := read(t, "1800000040,40\n1800000011,11") // with an origin of its own
	var r dataset.Data
	must(t, m.ReconstructBatch(t.Context(), &r, later))
	for i := range 2 {
		if math.Abs(r.At(i, 0)-later.At(i, 0)) > 0.25 {
			t.Errorf("%.2f comes back as %.2f", later.At(i, 0), r.At(i, 0))
		}
	}
	row := make([]float32, 2)
	if must(t, m.Reconstruct(row, []float32{1.8e9, 0})); !near(row, []float32{1.8e9, 0}, 0.25) {
		t.Errorf("one row comes back as %v", row)
	}
}

func TestQueriesRefuseBadInput(t *testing.T) {
	ctx, data := t.Context(), surface(50, mixedUnits)
	m := train(t, data, quick)
	code, row := make([]float32, m.CodeWidth()), make([]float32, 4)
	wantError(t, m.Encode(code, row[:3]), ErrShape, "3", "4")
	wantError(t, m.Encode(code[:1], row), ErrShape)
	wantError(t, m.Reconstruct(row[:3], data.X.Row(0)), ErrShape)
	wantError(t, m.Encode(code, []float32{0, float32(math.Inf(1)), 0, 0}), ErrValue, `"b"`, "Inf")
	wantError(t, m.Encode(code, []float32{0, 0, 1e38, 0}), ErrValue, `"c"`, "too far")
	wantError(t, m.EncodeBatch(ctx, mat.New(49, len(code)), data), ErrShape)
	wantError(t, m.ReconstructBatch(ctx, new(dataset.Data), &dataset.Data{X: mat.New(2, 5)}), ErrShape, "5", "4")
	wantError(t, m.TangentsBatch(ctx, mat.New(50, 4), mat.New(50, 2), data), ErrShape)
	wantError(t, m.ReconstructBatch(ctx, nil, data), ErrShape, "nil")
	wantError(t, m.DecodeBatch(ctx, nil, mat.RowVector(code)), ErrShape, "nil")
	wantError(t, m.Sample(ctx, nil, 1, SampleConfig{}), ErrShape, "nil")
	wantError(t, m.Evaluate(ctx, nil, data), ErrShape, "nil")
	wantError(t, m.JacobianNorms(ctx, row, data), ErrShape)
	wantError(t, m.Sample(ctx, new(dataset.Data), -1, SampleConfig{}), ErrConfig)
	wantError(t, m.Sample(ctx, new(dataset.Data), math.MaxInt, SampleConfig{}), ErrConfig, "limit")

	// So many ignored columns put the bad row in a later chunk.
	wide := &dataset.Data{X: mat.New(30, 1<<16), Columns: slices.Concat(make([]string, 1<<16-4), data.Columns)}
	wide.X.Set(29, 1<<16-1, float32(math.NaN()))
	e := Evaluation{Rows: 1}
	if wantError(t, m.Evaluate(ctx, &e, wide), ErrValue, "row 29", `"d"`, "NaN"); e != (Evaluation{Rows: 1}) {
		t.Errorf("a failure changed the evaluation to %+v", e)
	}

	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	wantError(t, m.Evaluate(cancelled, &e, data), context.Canceled)
}

func TestSamplesAreInTheInputsUnits(t *testing.T) {
	data := surface(200, mixedUnits)
	m := train(t, data, Config{Method: AutoEncoder{Kind: ae.Denoising, Hidden: []int{8}, Epochs: 30}})
	var samples dataset.Data
	must(t, m.Sample(t.Context(), &samples, 100, SampleConfig{Seed: 1}))
	if samples.X.Rows != 100 || !slices.Equal(samples.Columns, data.Columns) {
		t.Fatalf("%d samples with columns %q", samples.X.Rows, samples.Columns)
	}
	for j := range 4 {
		mean, deviation := moments(&samples, j)
		wantMean, wantDeviation := moments(data, j)
		if math.Abs(mean-wantMean) > 1.5*wantDeviation || math.Abs(math.Log(deviation/wantDeviation)) > math.Log(5) {
			t.Errorf("column %d is %v ± %v, and in the data %v ± %v", j, mean, deviation, wantMean, wantDeviation)
		}
	}
}

func BenchmarkReconstructOneRow(b *testing.B) {
	x := mat.New(64, 32)
	for i := range x.Data {
		x.Data[i] = float32(i % 61)
	}
	m := train(b, &dataset.Data{X: x}, Config{Method: AutoEncoder{Hidden: []int{16}, Epochs: 1}})
	dst := make([]float32, 32)
	for b.Loop() {
		if err := m.Reconstruct(dst, x.Row(0)); err != nil {
			b.Fatal(err)
		}
	}
}

func TestImagesKeepTheMeanOfEachPixel(t *testing.T) {
	data := &dataset.Data{X: mat.Of(2, 2, []float32{0, 10, 2, 30}), Shape: dataset.Shape{Height: 1, Width: 2}}
	for _, scaling := range []Scaling{ScaleNone, ScaleStandard, ScaleUnit} {
		if got := train(t, data, Config{Method: KNN{}, Scaling: scaling}).ReadOptions(dataset.Options{}).Means; !slices.Equal(got, []float64{1, 20}) {
			t.Errorf("scaling %v gives %v", scaling, got)
		}
	}
}
