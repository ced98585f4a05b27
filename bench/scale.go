package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"math"
	"strings"
	"time"

	"github.com/pangolin-ml/pangolin/internal/atomicfile"
	"github.com/pangolin-ml/pangolin/io/npy"
)

func scaleLines() []line {
	return []line{
		scaling("cae", "-hidden 128 -epochs 2", "reconstruct", 50_000),
		scaling("energy", "-epochs 1", "density", 10_000),
		scaling("knn", "", "neighbors", 100_000),
		scaling("parzen", "", "density", 20_000),
		scaling("mparzen", "-k 10 -dim 3", "density", 5_000),
		scaling("gmm", "-components 10 -dim 3 -sigma 0.1 -epochs 10", "density", 50_000),
	}
}

// scaling trains on some rows and then asks about 2,000 others, and does the same with ten times the training rows.
func scaling(kind, flags, query string, rows int) line {
	const factor, limit = 10, 12 // which leaves room for n log n
	return line{name: fmt.Sprintf("scale/%s/%dx%d", kind, rows*factor, sheetCols), measure: func(r run) (row, error) {
		if err := cmp.Or(r.buildProgram(), r.saveSheet("queries.npy", 2000)); err != nil {
			return row{}, err
		}
		var seconds, megabytes [2]float64
		for i, n := range []int{rows, rows * factor} {
			if err := r.saveSheet("rows.npy", n); err != nil {
				return row{}, err
			}
			start := time.Now()
			training, trainErr := r.peakMegabytes(strings.Fields("train " + kind + " rows.npy -o model " + flags)...)
			asking, askErr := r.peakMegabytes(query, "model", "queries.npy", "-o", "answers.csv")
			if err := cmp.Or(trainErr, askErr); err != nil {
				return row{}, err
			}
			seconds[i], megabytes[i] = time.Since(start).Seconds(), max(training, asking)
		}
		slower, larger := seconds[1]/seconds[0], megabytes[1]/megabytes[0]
		return row{
			ours:   fmt.Sprintf("%s s, %s MB", figure(seconds[1]), figure(megabytes[1])),
			ratio:  fmt.Sprintf("%s× time, %s× memory", figure(slower), figure(larger)),
			target: verdict(fmt.Sprintf("≤%d×", limit), max(slower, larger) <= limit),
			notes: []string{
				fmt.Sprintf("`%s`, then `%s`", strings.TrimSpace("train "+kind+" "+flags), query),
				fmt.Sprintf("a tenth of the rows take %s s and %s MB", figure(seconds[0]), figure(megabytes[0])),
			},
		}, nil
	}}
}

const sheetCols = 31

// saveSheet writes noisy rows of a curved surface of three dimensions, a row at a time so that this process stays small.
func (r run) saveSheet(name string, rows int) error {
	return atomicfile.Write(r.path(name), func(file io.Writer) error {
		buffer := bufio.NewWriter(file)
		w, err := npy.NewWriter[float32](buffer, rows, sheetCols)
		if err != nil {
			return err
		}
		values := make([]float32, sheetCols)
		for range rows {
			a, b, c := random.Float64(), random.Float64(), random.Float64()
			for j := range values {
				angle := a*float64(j%3) + b*float64(j%5-2) + c*float64(j%4-1) + float64(j)
				values[j] = float32(math.Sin(angle) + 0.02*random.NormFloat64())
			}
			if err := w.Write(values); err != nil {
				return err
			}
		}
		return cmp.Or(w.Close(), buffer.Flush())
	})
}
