package dataset_test

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/pangolin-ml/pangolin/io/dataset"
)

// A feed is a live stream, on which reading past what has arrived would block.
type feed struct {
	t       *testing.T
	arrived strings.Reader
}

func (f *feed) Read(p []byte) (int, error) {
	if f.arrived.Len() == 0 {
		f.t.Fatal("waited for input while a row was unanswered")
	}
	return f.arrived.Read(p)
}

func TestRowsAreAnsweredAsTheyArrive(t *testing.T) {
	for _, bursts := range [][]string{
		{"1\n", "2\n3\n4", "\n"},
		{"a,id\r\n1,x\r", "\n2,y\r\n3,z\r\n\r\n,\r\n", "4,z\r\n"},
		{vectors(1, 1), vectors(1, 2, 3) + "\x01\x00", vectors(1, 4)[2:]},
		{"2031-05-04 12:00:00,1\n", "12:01,2\n12:02,3\n\"two\n", "lines\",4\n"},
	} {
		f := &feed{t: t}
		f.arrived.Reset(bursts[0])
		r, err := dataset.NewReader(f, options{Optional: list("id,0"), Width: 1})
		if err != nil {
			t.Fatal(err)
		}
		for i, want := range [][]float32{{1}, {2, 3}, {4}} {
			if i > 0 {
				f.arrived.Reset(bursts[i])
			}
			if d, err := r.Next(100); err != nil || !slices.Equal(d.X.Data, want) {
				t.Fatalf("after %q: got %v, %v; want %v", bursts[i], d, err, want)
			}
		}
	}
}

func TestBatches(t *testing.T) {
	for _, tt := range []struct {
		file string
		opts options
		want []string
		end  error
	}{
		{"1\n2\n3\n", options{MaxValues: 2}, []string{"[] 2 [1 2]", "[] 1 [3]"}, io.EOF},
		{"1\n2\n3\nx\n5\n", options{}, []string{"[] 2 [1 2]", "[] 1 [3]"}, dataset.ErrText},
		{"1\n2\nNA\n", options{Fill: dataset.FillPrevious}, []string{"[] 2 [1 2]", "[] 1 [2]"}, io.EOF},
		{
			archive("X", array([]uint8{1, 2, 3}, 3), "y", array([]uint8{4, 5, 6}, 3)), options{Label: "y"},
			[]string{"[] 2 [1 2] y=[4 5]", "[] 1 [3] y=[6]"}, io.EOF,
		},
	} {
		r, err := dataset.NewReader(strings.NewReader(tt.file), tt.opts)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		d, err := r.Next(2)
		for ; err == nil; d, err = r.Next(2) {
			got = append(got, describe(d))
		}
		if _, again := r.Next(2); !slices.Equal(got, tt.want) || !errors.Is(err, tt.end) || again != err {
			t.Errorf("%q: got %q, then %v, then %v", tt.file, got, err, again)
		}
	}
}

func TestNoteBelowTheLastBatch(t *testing.T) {
	r, err := dataset.NewReader(strings.NewReader("k,a\nx,1\ny,2\nTotal,3\n"), options{Drop: list("k")})
	if err != nil {
		t.Fatal(err)
	}
	d, err := r.Next(2)
	if _, end := r.Next(2); err != nil || len(d.Notes) > 0 || end != io.EOF {
		t.Fatal(d, err, end)
	}
	if notes := r.Notes(); len(notes) != 1 || !strings.Contains(notes[0], "line 4") || len(r.Notes()) > 0 {
		t.Errorf("got %q", notes)
	}
}

func TestNoAdviceToDropAColumnThatIsNeeded(t *testing.T) {
	for _, table := range []string{"a,b\n1,2\n3,\n", "a,b\n1,2\n3,1e99\n"} {
		for needed, opts := range map[bool]dataset.Options{false: {}, true: {Keep: []string{"a", "b"}}} {
			if _, err := dataset.Read(strings.NewReader(table), opts); err == nil || strings.Contains(err.Error(), "drop") == needed {
				t.Errorf("%q, with the column needed %v: %v", table, needed, err)
			}
		}
	}
}
