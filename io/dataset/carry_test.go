package dataset_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/pangolin-ml/pangolin/io/dataset"
)

func TestCarriedColumnsStayText(t *testing.T) {
	const named = "Id,a,time,b\n007,1,1800000000.250,2\n\"x, \"\"y\"\"\",3,,4\n"
	for _, tt := range []struct {
		file string
		opts options
		want string
	}{
		{named, options{Carry: list("time,id")}, `[1 2 3 4] ["time" "Id"] [["1800000000.250" "007"] ["" "x, \"y\""]]`},
		{named, options{Carry: list("id,a"), Keep: list("b,a")}, `[2 1 4 3] ["Id" "a"] [["007" "1"] ["x, \"y\"" "3"]]`},
		{"a,y\n1,2.0\n", options{Carry: list("y"), Label: "y"}, `[1] ["y"] [["2.0"]]`},
		{",a\nr1,5\n", options{Carry: list("0")}, `[5] ["0"] [["r1"]]`},
		{"01,2\n", options{Carry: list("0"), Width: 1}, `[2] ["0"] [["01"]]`},
		{"01,2\n", options{Carry: list("0"), Width: 2}, `[1 2] ["0"] [["01"]]`},
		{array([]int64{7, 8}, 1, 2), options{Carry: list("-1")}, `[7] ["1"] [["8"]]`},
		{array([]int64{1<<62 + 1, 8}, 1, 2), options{Carry: list("0")}, `[8] ["0"] [["4611686018427387905"]]`},
		{archive("ID", array([]int64{7, 9}, 2), "v", array([]uint8{1, 2}, 2)), options{Carry: list("id")}, `[1 2] ["ID"] [["7"] ["9"]]`},
	} {
		d, err := dataset.Read(strings.NewReader(tt.file), tt.opts)
		if err != nil {
			t.Fatalf("%q: %v", tt.file, err)
		}
		if got := fmt.Sprintf("%v %q %q", d.X.Data, d.CarriedColumns, d.Carried); got != tt.want || len(d.Notes) > 0 {
			t.Errorf("%q: got %s with notes %q, want %s", tt.file, got, d.Notes, tt.want)
		}
	}
	if _, err := dataset.Read(strings.NewReader(named), options{Carry: list("serial")}); !errors.Is(err, dataset.ErrColumn) {
		t.Errorf("carrying an absent column gave %v", err)
	}
}
