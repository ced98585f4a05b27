package dataset_test

import (
	"strings"
	"testing"

	"github.com/pangolin-ml/pangolin/io/dataset"
)

func TestTotalsAndTimes(t *testing.T) {
	for _, c := range []struct {
		text, label string
		rows        int
		note        string
	}{
		{"k,a,b\nx,1,0.1\ny,2,0.2\nTotal,3,0.3\n", "k", 2, "left out line 4"},
		{"a,b,c\n1,5,1\n2,6,1\n\nSUM,11,\n", "", 2, "left out line 5"},
		{"k,a,b\nx,1,1\ny,2,1\nTotal,3,5\n", "k", 3, "read line 4 as data"},
		{"k,a\nx,1\ntotal,1\n", "k", 2, "read line 3 as data"},
		{"t\n1800000000000\n1800000000001\n1800016777216\n", "", 3, ""},
		{"t\n1800000000000\n1800086400000\n1800086400001\n", "", 3, `column "t" spans more than 16777216`},
	} {
		d, err := dataset.Read(strings.NewReader(c.text), options{Label: c.label})
		if err != nil || d.X.Rows != c.rows || !strings.Contains(strings.Join(d.Notes, "\n"), c.note) || c.note == "" && len(d.Notes) > 0 {
			t.Errorf("%q: got %+v, %v", c.text, d, err)
		}
	}
}
