package fuzz

import (
	"context"
	"fmt"

	"github.com/pangolin-ml/pangolin/anomaly"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
)

// A query is a model's method in both its forms, with all that it returns listed as numbers.
type query struct {
	name  string
	width int
	// newRow makes the buffers of the one-row form. It is nil if there is no such form.
	newRow func() rowForm
	batch  func(ctx context.Context, x mat.Matrix) ([]float64, error)
	// draws is set if x only gives the number of rows to make.
	draws bool
	// series is set if a row's answer depends on those before it, so that a batch cannot be cut up.
	series bool
}

// A rowForm appends its answer to dst, and itself allocates nothing.
type rowForm func(dst []float64, x []float32) ([]float64, error)

func widen(dst []float64, values []float32) []float64 {
	for _, v := range values {
		dst = append(dst, float64(v))
	}
	return dst
}

func scalarQuery(name string, width int, row func(x []float32) (float64, error), batch func(context.Context, []float64, mat.Matrix) error) query {
	return query{name: name, width: width,
		newRow: func() rowForm {
			return func(dst []float64, x []float32) ([]float64, error) {
				v, err := row(x)
				return append(dst, v), err
			}
		},
		batch: func(ctx context.Context, x mat.Matrix) ([]float64, error) {
			values := make([]float64, x.Rows)
			return values, batch(ctx, values, x)
		},
	}
}

func vectorQuery(name string, width, outputs int, row func(dst, x []float32) error, batch func(ctx context.Context, dst, x mat.Matrix) error) query {
	return query{name: name, width: width,
		newRow: func() rowForm {
			y := make([]float32, outputs)
			return func(dst []float64, x []float32) ([]float64, error) {
				err := row(y, x)
				return widen(dst, y), err
			}
		},
		batch: func(ctx context.Context, x mat.Matrix) ([]float64, error) {
			y := mat.New(x.Rows, outputs)
			err := batch(ctx, y, x)
			return widen(nil, y.Data), err
		},
	}
}

// basisQuery asks for k directions at each row, with a value for each.
func basisQuery(name string, width, k int, row func(dst mat.Matrix, values, x []float32) error, batch func(ctx context.Context, dst, values, x mat.Matrix) error) query {
	return query{name: name, width: width,
		newRow: func() rowForm {
			basis, values := mat.New(k, width), make([]float32, k)
			return func(dst []float64, x []float32) ([]float64, error) {
				err := row(basis, values, x)
				return widen(widen(dst, basis.Data), values), err
			}
		},
		batch: func(ctx context.Context, x mat.Matrix) (answer []float64, err error) {
			bases, values := mat.New(x.Rows*k, width), mat.New(x.Rows, k)
			err = batch(ctx, bases, values, x)
			for i := range x.Rows {
				answer = widen(widen(answer, bases.Data[i*k*width:][:k*width]), values.Row(i))
			}
			return answer, err
		},
	}
}

// classQuery takes the classes in order, as numbers or as names.
func classQuery[C comparable](width, classes int, number func(C) int, row func(probabilities, x []float32) (C, error), batch func(ctx context.Context, classes []C, probabilities, x mat.Matrix) error) query {
	list := func(dst []float64, class C, probabilities []float32) ([]float64, error) {
		if n := number(class); n < 0 || n >= classes {
			return dst, fmt.Errorf("the class is number %d of %d", n, classes)
		}
		return widen(append(dst, float64(number(class))), probabilities), nil
	}
	return query{name: "Classify", width: width,
		newRow: func() rowForm {
			probabilities := make([]float32, classes)
			return func(dst []float64, x []float32) ([]float64, error) {
				class, err := row(probabilities, x)
				if err != nil {
					return dst, err
				}
				return list(dst, class, probabilities)
			}
		},
		batch: func(ctx context.Context, x mat.Matrix) (answer []float64, err error) {
			chosen, probabilities := make([]C, x.Rows), mat.New(x.Rows, classes)
			err = batch(ctx, chosen, probabilities, x)
			for i := 0; i < x.Rows && err == nil; i++ {
				answer, err = list(answer, chosen[i], probabilities.Row(i))
			}
			return answer, err
		},
	}
}

// searchQuery asks for neighbours within a limit, which is their number or a radius. Their IDs must be under ids.
func searchQuery[L int | float64](name string, width, ids int, limit L, row func([]knn.Neighbor, []float32, L) ([]knn.Neighbor, error), batch func(context.Context, [][]knn.Neighbor, mat.Matrix, L) ([][]knn.Neighbor, error)) query {
	list := func(dst []float64, found []knn.Neighbor) ([]float64, error) {
		for _, n := range found {
			if n.ID < 0 || n.ID >= ids || n.Distance < 0 {
				return dst, fmt.Errorf("row %d of %d is at %v", n.ID, ids, n.Distance)
			}
			dst = append(dst, float64(n.ID), n.Distance)
		}
		return append(dst, float64(len(found))), nil
	}
	return query{name: name, width: width,
		newRow: func() rowForm {
			found := make([]knn.Neighbor, 0, 256)
			return func(dst []float64, x []float32) (_ []float64, err error) {
				if found, err = row(found, x, limit); err != nil {
					return dst, err
				}
				return list(dst, found)
			}
		},
		batch: func(ctx context.Context, x mat.Matrix) (answer []float64, err error) {
			lists, err := batch(ctx, nil, x, limit)
			for i := 0; i < len(lists) && err == nil; i++ {
				answer, err = list(answer, lists[i])
			}
			return answer, err
		},
	}
}

// scoreQuery asks for two columns to blame. For a series, newRow must start another.
func scoreQuery(width, window int, newRow func() func(*anomaly.Result, []float32) error, batch func(context.Context, []anomaly.Result, mat.Matrix) error) query {
	list := func(dst []float64, r anomaly.Result) ([]float64, error) {
		if window > 1 && r.Blamed[0].Column == -1 && !r.Anomaly {
			return append(dst, -1), nil // the first window has not filled
		}
		if r.Percentile < 0 || r.Percentile > 100 {
			return dst, fmt.Errorf("the percentile is %v", r.Percentile)
		}
		if dst = append(dst, r.Score, r.Percentile); r.Anomaly {
			dst = append(dst, 1)
		}
		for _, b := range r.Blamed {
			if b.Column < 0 || b.Column >= width || b.Lag < 0 || b.Lag >= max(1, window) || b.Share < 0 || b.Share > 1 {
				return dst, fmt.Errorf("the blame is %+v", b)
			}
			dst = append(dst, float64(b.Column), float64(b.Lag), b.Value, b.Expected, b.Share)
		}
		return dst, nil
	}
	return query{name: "Score", width: width, series: window > 1,
		newRow: func() rowForm {
			row, r := newRow(), &anomaly.Result{Blamed: make([]anomaly.Blame, 2)}
			return func(dst []float64, x []float32) ([]float64, error) {
				if err := row(r, x); err != nil {
					return dst, err
				}
				return list(dst, *r)
			}
		},
		batch: func(ctx context.Context, x mat.Matrix) (answer []float64, err error) {
			results := make([]anomaly.Result, x.Rows)
			for i := range results {
				results[i].Blamed = make([]anomaly.Blame, 2)
			}
			err = batch(ctx, results, x)
			for i := 0; i < x.Rows && err == nil; i++ {
				answer, err = list(answer, results[i])
			}
			return answer, err
		},
	}
}

func sampleQuery(width int, sample func(ctx context.Context, dst mat.Matrix) error) query {
	return query{name: "Sample", width: width, draws: true,
		batch: func(ctx context.Context, x mat.Matrix) ([]float64, error) {
			rows := mat.New(x.Rows, width)
			err := sample(ctx, rows)
			return widen(nil, rows.Data), err
		},
	}
}

// batchOnly is for a query that has no one-row form.
func batchOnly(q query) query {
	q.newRow = nil
	return q
}
