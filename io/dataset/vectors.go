package dataset

import (
	"fmt"
	"io"

	"github.com/pangolin-ml/pangolin/io/fvecs"
	"github.com/pangolin-ml/pangolin/mat"
)

// A vectorSource is the rows of an fvecs file.
type vectorSource struct {
	*fvecs.Reader
	floatRow
	file *io.SectionReader // nil for a stream
	next int               // the number of the next row
}

func vectorTable(in *input) (*table, error) {
	r, err := fvecs.NewReader(in.fromStart())
	if err != nil {
		return nil, err
	}
	file := in.plainFile()
	t := &table{source: &vectorSource{Reader: r, floatRow: make(floatRow, r.Width()), file: file}, width: r.Width(), exact: true}
	if file != nil {
		if size := int64(4 + 4*r.Width()); file.Size()%size == 0 && file.Size()/size <= DefaultMaxValues {
			t.rows, t.verified = int(file.Size()/size), true
		}
	}
	return t, nil
}

func (s *vectorSource) Next() error {
	s.next++
	return s.Read(s.floatRow)
}

func (s *vectorSource) Notes() []string      { return nil }
func (s *vectorSource) place(row int) string { return fmt.Sprint("row ", row) }

// readBlock is only for a plain file, since no other promises its rows.
func (s *vectorSource) readBlock(dst mat.Matrix, workers int) (rows int, finite bool, err error) {
	workers = min(workers, len(dst.Data)/valuesPerWorker)
	if workers < 2 {
		s.next += dst.Rows
		return vectorRows(s.Reader).readBlock(dst)
	}
	return readParts(dst, workers, func(rows int) rowReader {
		part := s.Reader
		s.next += rows
		s.Reader = part.From(s.file, s.next)
		return vectorRows(part)
	})
}

func vectorRows(r *fvecs.Reader) rowReader {
	return func(dst []float32) (n int, err error) {
		for ; n < len(dst); n += r.Width() {
			if err = r.Read(dst[n:]); err != nil {
				break
			}
		}
		return n, err
	}
}
