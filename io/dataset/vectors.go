package dataset

import (
	"fmt"

	"github.com/pangolin-ml/pangolin/io/fvecs"
	"github.com/pangolin-ml/pangolin/mat"
)

// A vectorSource is the rows of an fvecs file.
type vectorSource struct {
	*fvecs.Reader
	floatRow
}

func vectorTable(in *input) (*table, error) {
	r, err := fvecs.NewReader(in.fromStart())
	if err != nil {
		return nil, err
	}
	t := &table{source: &vectorSource{r, make(floatRow, r.Width())}, width: r.Width(), exact: true}
	if file := in.plainFile(); file != nil {
		if size := int64(4 + 4*r.Width()); file.Size()%size == 0 && file.Size()/size <= DefaultMaxValues {
			t.rows, t.verified = int(file.Size()/size), true
		}
	}
	return t, nil
}

func (s *vectorSource) Next() error          { return s.Read(s.floatRow) }
func (s *vectorSource) Notes() []string      { return nil }
func (s *vectorSource) place(row int) string { return fmt.Sprint("row ", row) }

func (s *vectorSource) readBlock(dst mat.Matrix, _ int) (rows int, finite bool, err error) {
	n, finite, err := readChecking(dst.Data, max(1, cachedValues/dst.Cols)*dst.Cols, func(piece []float32) (n int, err error) {
		for ; n < len(piece); n += dst.Cols {
			if err = s.Read(piece[n:]); err != nil {
				break
			}
		}
		return n, err
	})
	return n / dst.Cols, finite, err
}
