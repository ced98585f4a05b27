package dataset

import (
	"strconv"

	"github.com/pangolin-ml/pangolin/io/idx"
	"github.com/pangolin-ml/pangolin/io/npy"
	"github.com/pangolin-ml/pangolin/mat"
)

// A source steps through the rows of a file in one of the formats.
type source interface {
	// Next advances to the next row, or returns io.EOF.
	Next() error
	// Ready reports whether it is worth calling Next before handing over a batch.
	Ready() bool
	// Text returns a cell of the current row.
	Text(column int) string
	// Notes tells what has been skipped or assumed so far.
	Notes() []string

	// numbers sets dst[j] from columns[j]. An error comes with the j at fault.
	numbers(dst []float64, columns []int) (int, error)
	// place names a row that is the current one, or of the last block.
	place(row int) string
}

// A blockSource can also store many whole rows at once, straight where they belong.
type blockSource interface {
	// readBlock fills the first rows of dst, which is contiguous: all, unless there is an error.
	readBlock(dst mat.Matrix, workers int) (rows int, finite bool, err error)
}

// A table is a source and what is known of it before its rows are read.
type table struct {
	source
	names    []string // nil if the columns have none
	width    int
	rows     int  // 0 if unknown
	verified bool // the rows are surely there, and not just promised
	exact    bool // float32 holds every value, so no column needs an origin
	shape    Shape

	// These have a text for each row: other arrays of an archive, or the paths in a folder.
	labels    []string
	labelName string
	lists     map[string]textColumn // by the name in Options
	files     []string
}

type textColumn struct {
	name  string
	cells []string
}

func openTable(in *input, opts Options) (*table, error) {
	switch in.format {
	case formatNPY:
		return arrayTable(npy.NewReader(in.fromStart()))
	case formatIDX:
		return arrayTable(idx.NewReader(in.fromStart()))
	case formatNPZ:
		return archiveTable(in, opts)
	case formatFvecs:
		return vectorTable(in)
	case formatImage:
		return imageTable(in, opts)
	}
	return textTable(in, opts)
}

// A floatRow is the current row of a source whose values are float32.
type floatRow []float32

func (r floatRow) Text(column int) string {
	return strconv.FormatFloat(float64(r[column]), 'f', -1, 32)
}

func (r floatRow) numbers(dst []float64, columns []int) (int, error) {
	selectValues(dst, r, columns)
	return 0, nil
}

func selectValues[F float32 | float64](dst []float64, row []F, columns []int) {
	dst = dst[:len(columns)]
	for j, column := range columns {
		dst[j] = float64(row[column])
	}
}
