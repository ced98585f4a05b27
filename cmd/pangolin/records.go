package main

import (
	"cmp"
	"fmt"
	"io"
	"strconv"

	"github.com/pangolin-ml/pangolin/io/csv"
	"github.com/pangolin-ml/pangolin/io/npy"
)

// A recordWriter takes results whose columns differ in type, a cell at a time.
type recordWriter interface {
	Text(...string)
	Int(...int)
	Float32(...float32)
	Float64(...float64)
	EndRow() error
	Flush() error
}

// writeRecords stores the rows that produce writes, under o's columns. It must flush them.
func (o output) writeRecords(c *console, produce func(recordWriter) error) error {
	switch extension(o.path) {
	case ".csv", "":
		return o.create(c, func(w io.Writer) error {
			var records recordWriter = csv.NewWriter(w)
			if o.isStdout() && c.stdoutIsTerminal {
				records = screenRecords{records}
			}
			records.Text(o.columns...)
			if err := records.EndRow(); err != nil {
				return err
			}
			return produce(records)
		})
	case ".npy":
		return o.create(c, func(w io.Writer) error {
			array, err := npy.NewWriter[float64](w, npy.UnknownRows, len(o.columns))
			if err != nil {
				return err
			}
			if err := produce(&arrayRecords{w: array}); err != nil {
				return err
			}
			return array.Close()
		})
	}
	return usagef("%s: these results can be written as .csv or .npy", o.path)
}

// screenRecords keep text from acting on a terminal.
type screenRecords struct{ recordWriter }

func (r screenRecords) Text(texts ...string) { r.recordWriter.Text(printableAll(texts)...) }

// arrayRecords are the rows of a float64 array.
type arrayRecords struct {
	w   *npy.Writer[float64]
	row []float64
	err error
}

func (r *arrayRecords) Text(texts ...string) {
	for _, text := range texts {
		v, err := strconv.ParseFloat(text, 64)
		if err != nil {
			r.err = fmt.Errorf("%.40q is no number, so it cannot go in an NPY array; write .csv", text)
		}
		r.row = append(r.row, v)
	}
}

func (r *arrayRecords) Int(values ...int)         { r.row = appendNumbers(r.row, values) }
func (r *arrayRecords) Float32(values ...float32) { r.row = appendNumbers(r.row, values) }
func (r *arrayRecords) Float64(values ...float64) { r.row = append(r.row, values...) }
func (r *arrayRecords) Flush() error              { return nil }

func (r *arrayRecords) EndRow() error {
	err := r.w.Write(r.row)
	r.row = r.row[:0]
	return cmp.Or(r.err, err)
}

func appendNumbers[T int | float32](row []float64, values []T) []float64 {
	for _, v := range values {
		row = append(row, float64(v))
	}
	return row
}
