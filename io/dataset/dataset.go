// Package dataset loads a data file as a matrix with one row for each example.
//
// It tells CSV, NPY, NPZ, IDX, fvecs, PNG and JPEG apart by their contents,
// gzipped or not, and reads a folder of images as one data set.
// Every value that it returns is finite. An error names the line or row and
// the column at fault, and the option that settles the matter, in lower case:
// "the drop option" is [Options.Drop].
package dataset

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/pangolin-ml/pangolin/io/csv"
	"github.com/pangolin-ml/pangolin/io/internal/fault"
	"github.com/pangolin-ml/pangolin/mat"
)

const (
	// MaxColumns limits the values in one row of an array. Text has the
	// limits of package csv.
	MaxColumns = 1 << 22
	// DefaultMaxValues limits the values held at once: 16 GiB of them, or
	// 1 GiB on a 32-bit machine.
	DefaultMaxValues = min(1<<32, math.MaxInt/8)
)

var (
	// ErrFormat reports a file that is damaged, cut short or in no known format.
	ErrFormat = fault.ErrFormat
	// ErrType reports an array that is sparse or does not hold real numbers.
	ErrType = fault.ErrType
	// ErrLimit reports input past a limit on size.
	ErrLimit = fault.ErrLimit
	// ErrAmbiguous reports input that can be read in two ways.
	ErrAmbiguous = fault.ErrAmbiguous
	// ErrText reports text where a number should be.
	ErrText = csv.ErrText
	// ErrGap reports an empty cell or a NaN.
	ErrGap = fault.ErrGap
	// ErrRange reports an infinity, or a number too large for float32.
	ErrRange = errors.New("out of range")
	// ErrEmpty reports input with no rows, or no columns left to read.
	ErrEmpty = errors.New("no data")
	// ErrColumn reports a column or array that was asked for and is not there.
	ErrColumn = errors.New("no such column")
	// ErrShape reports rows or labels whose size is not the one required.
	ErrShape = errors.New("wrong shape")
	// ErrOption reports invalid Options.
	ErrOption = errors.New("invalid option")
)

// Data is a set of examples.
type Data struct {
	X mat.Matrix

	// Origin, unless nil, is to be added to each row of X. It is not 0 for a
	// column whose values are too close together, for their size, for float32
	// to tell apart, such as times near 1.8e9 that differ by a second.
	Origin []float64

	Columns     []string // the names of X's columns; nil if the file has none
	Labels      []string // one for each row; nil unless Options.Label is set or subfolders give them
	LabelColumn string   // the labels' column, by name or else by number, or their array
	Files       []string // each row's path within a folder; nil for a file
	Shape       Shape    // zero unless the rows are images

	// Carried has, for each row, the text of the columns in Options.Carry.
	// CarriedColumns has their names, or else their numbers.
	Carried        [][]string
	CarriedColumns []string

	// Notes tells, in sentences for the user, what was skipped or assumed.
	Notes []string
}

// At returns the value in row i and column j, with its origin.
func (d *Data) At(i, j int) float64 { return d.origin(j) + float64(d.X.At(i, j)) }

func (d *Data) origin(j int) float64 {
	if d.Origin == nil {
		return 0
	}
	return d.Origin[j]
}

// Options says what to take from a file. The zero value takes everything.
//
// A column is given by its name, in any case, or else by its number: from 0,
// or from -1 at the end.
type Options struct {
	Label    string   // the column, or the array in an archive, that holds labels
	Drop     []string // columns to leave out
	Optional []string // columns to leave out if they are there

	// Carry lists columns or arrays, such as ids and times, to return as text in
	// Data.Carried. They are left out of X, unless Keep or Width needs them.
	Carry []string

	// Keep, unless empty, names the only columns to read, in the order wanted.
	// A file without names must have just as many left, and keeps its order.
	Keep []string

	// Width, unless 0, is the number of columns required. A file that has no
	// more than that is taken to lack the Optional ones.
	Width int

	Shape Shape  // the rows are images of this shape, to which PNG and JPEG are converted
	Array string // the array to read from an archive; by default X, or the only table
	Fill  Fill   // what replaces a missing value

	// Origin, unless nil, is used instead of one chosen from the values. It
	// makes a row's bits the same whichever rows are read along with it.
	Origin []float64

	// Means, unless nil, has each column's mean from elsewhere, such as a model's
	// training rows. FillMean then uses it, and so does FillPrevious above the
	// column's first value, so that no row is filled from those below it.
	Means []float64

	CSV       csv.Dialect
	MaxValues int // 0 means DefaultMaxValues
	Workers   int // caps the threads that read an array, fvecs or a folder; 0 means GOMAXPROCS
}

// Open loads the file at path, or the folder, as [NewFolderReader] reads it.
func Open(path string, opts Options) (*Data, error) {
	return withFile(path, func(src io.Reader) (*Data, error) {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			return all(NewFolderReader(os.DirFS(path), opts))
		}
		return Read(src, opts)
	})
}

// Read loads all of src.
func Read(src io.Reader, opts Options) (*Data, error) { return all(NewReader(src, opts)) }

func all(r *Reader, err error) (*Data, error) {
	if err != nil {
		return nil, err
	}
	return r.All()
}

// withFile calls read on the file at path, and adds the path to its error.
func withFile[T any](path string, read func(io.Reader) (T, error)) (result T, err error) {
	f, err := os.Open(path)
	if err != nil {
		return result, err
	}
	defer f.Close()
	if result, err = read(f); err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return result, err
}
