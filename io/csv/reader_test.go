package csv_test

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/pangolin-ml/pangolin/io/csv"
)

// read renders a table as "names: row; row", with text cells in brackets.
func read(src io.Reader, d csv.Dialect) (table string, notes []string, err error) {
	r, err := csv.NewReader(src, d)
	if err != nil {
		return "", nil, err
	}
	var rows []string
	for err = r.Next(); err == nil; err = r.Next() {
		cells := make([]string, r.Width())
		for j := range cells {
			switch v, err := r.Number(j); {
			case errors.Is(err, csv.ErrText):
				cells[j] = "[" + r.Text(j) + "]"
			case err != nil:
				return "", nil, err
			default:
				cells[j] = fmt.Sprint(v)
			}
		}
		rows = append(rows, strings.Join(cells, " "))
	}
	if err != io.EOF {
		return "", nil, err
	}
	return strings.Join(r.Names(), "/") + ": " + strings.Join(rows, "; "), r.Notes(), nil
}

func TestReader(t *testing.T) {
	const named, bare = "a/b: 1.5 2; -3 4.25", ": 1.5 2; -3 4.25"
	tests := []struct {
		name, text, want string
		dialect          csv.Dialect
		noted            bool
	}{
		{name: "clean", text: "a,b\n1.5,2\n-3,4.25\n", want: named},
		{name: "no header", text: "1.5,2\n-3,4.25", want: bare},
		{name: "Windows", text: "\ufeffa,b\r\n1.5,2\r\n-3,4.25\r\n\r\n", want: named},
		{name: "mixed endings", text: "a,b\r1.5,2\r\n-3,4.25\n", want: named},
		{name: "semicolons", text: "a;b\n1.5;2\n-3;4.25\n", want: named},
		{name: "decimal commas", text: "a;b\n1,5;2\n-3;4,25\n", want: named},
		{name: "decimal commas, no header", text: "1,5;2\n-3;4,25\n", want: bare},
		{name: "decimal commas, quoted", text: "a,b\n\"1,5\",2\n-3,\"4,25\"\n", want: named},
		{name: "decimal commas, spaces", text: "1,5 2\n-3 4,25\n", want: bare},
		{name: "tabs", text: "a\tb\n1.5\t2\n-3\t4.25\n", want: named},
		{name: "bars", text: "a|b\n1.5|2\n-3|4.25\n", want: named},
		{name: "aligned", text: "    a     b\n  1.5     2 \n   -3\t 4.25\n", want: named},
		{name: "padded", text: " a ,\t\"b\" \n 1.5 , \"2\"\n-3\u00a0, 4.25\n", want: named},
		{name: "numpy.savetxt", text: "# a b\n1.5e+00 2e+00\n-3e+00 4.25e+00\n", want: named},
		{name: "sep line", text: "sep=;\na;b\n1,5;2\n−3;4,25\n", want: named},
		{name: "trailing separators", text: "a,b,\n1.5,2,\n-3,4.25,\n,,\n", want: named},
		{name: "trailing separators below", text: "a,b\n1.5,2,\n-3,4.25,\n", want: named},
		{name: "title", text: "Report 2024\n\na,b\n1.5,2\n-3,4.25\n", want: named, noted: true},
		{name: "padded title", text: "Report,\na,b\n1.5,2\n-3,4.25\n", want: named, noted: true},
		{name: "title, no header", text: "Report\n1.5,2\n-3,4.25\n", want: bare, noted: true},
		{name: "comments", text: "# rows,2\n# by,me\na,b\n1.5,2\n-3,4.25\n", want: named, noted: true},
		{name: "empty row", text: "a,b\n1.5,2\n,\n \n-3,4.25\n", want: named, noted: true},
		{name: "skip", text: "Rows,2\nBy,3\na,b\n1.5,2\n-3,4.25\n", dialect: csv.Dialect{Skip: 2}, want: named},
		{name: "units", text: "a,b\ns,kg\n1.5,2\n-3,4.25\n", dialect: csv.Dialect{Units: true}, want: named},
		{name: "units kept", text: "a,b\ns,kg\n1,2\n", want: "a/b: [s] [kg]; 1 2"},
		{name: "sparse first row", text: "a,b,c\n,,err\n1,2,3\n", want: "a/b/c: NaN NaN [err]; 1 2 3"},
		{name: "gaps first", text: "Na,K\nNA,nan\n1,2\n", want: "Na/K: NaN NaN; 1 2"},
		{name: "labels, no header", text: "cat,1\ndog,2\n", want: ": [cat] 1; [dog] 2"},
		{name: "one mixed row", text: "cat,1,2\n", want: ": [cat] 1 2"},
		{name: "one column", text: "Temp C\n1.5\n2\n", want: "Temp C: 1.5; 2"},
		{name: "one column, decimal commas", text: "t\n1,5\n2\n", dialect: csv.Dialect{Decimal: ','}, want: "t: 1.5; 2"},
		{name: "commas in names", text: "t, C;p, Pa\n1,5;2\n", want: "t, C/p, Pa: 1.5 2"},
		{name: "quotes", text: "\"a\r\nb\",\"c \"\"d\"\"\"\n1,5\" disk\n", want: "a\nb/c \"d\": 1 [5\" disk]"},
		{name: "thousands", text: "a,b\n\"1,200\",\"1,234.5\"\n", want: "a/b: 1200 1234.5"},
		{name: "thousands points", text: "a;b\n1.200;1.234,5\n1\u00a0000;7\n", want: "a/b: 1200 1234.5; 1000 7"},
		{name: "three decimals", text: "a;b\n1,234;2\n", want: "a/b: 1.234 2", noted: true},
		{name: "three decimals after a point", text: "a;b\n1.234;2\n", want: "a/b: 1.234 2", noted: true},
		{name: "three decimals, borne out", text: "a;b\n1,234;2\n0,500;3\n", want: "a/b: 1.234 2; 0.5 3"},
		{name: "decimals shown below", text: "a\tb\n1,234\t5\n\n6\t7\n2,5\t8\n", want: "a/b: 1.234 5; 6 7; 2.5 8", noted: true},
		{name: "thousands shown below", text: "a,b\n1,2\n\"1,234\",5\n2.5,6\n", want: "a/b: 1 2; 1234 5; 2.5 6"},
		{name: "spreadsheet errors", text: "#DIV/0!,1\n2,#VALUE!\n", want: ": NaN 1; 2 NaN"},
		{name: "stray quotes", text: "a,b\n\"x,1\ny,2\nz\",3\n", want: "a/b: [x,1\ny,2\nz] 3", noted: true},
		{name: "quotes within cells", text: "a,b\n1,x\n2,pipe 5 \"\n3,y;\"\n4, \"z\n\"\n", want: "a/b: 1 [x]; 2 [pipe 5 \"]; 3 [y;\"]; 4 [z]"},
		{name: "other encodings where unread", text: "Caf\xe9\na,b,c\n1,2,3\n", want: "a/b/c: 1 2 3", noted: true},
		{name: "not numbers", text: "a,b\n1,0x1p4\n1_0,1.2.3\nTrue,1e999\n", want: "a/b: 1 [0x1p4]; [1_0] [1.2.3]; 1 +Inf"},
		{name: "pandas index", text: ",0,1\n0,5,6\n", want: "/0/1: 0 5 6"},
		{name: "pandas numbers", text: "0,1,y\n5,6,7\n", want: "0/1/y: 5 6 7"},
		{name: "short count", text: "0,1\n5,6\n", want: ": 0 1; 5 6", noted: true},
		{name: "header yes", text: "1990,1991\n5,6\n", dialect: csv.Dialect{Header: csv.HeaderYes}, want: "1990/1991: 5 6"},
		{name: "header no", text: "x\n\ny\n1\n", dialect: csv.Dialect{Header: csv.HeaderNo}, want: ": [x]; [y]; 1", noted: true},
		{name: "header only", text: "a;b\n", want: "a/b: "},
		{name: "empty", text: "", want: ": "},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			for _, src := range []io.Reader{strings.NewReader(tt.text), iotest.OneByteReader(strings.NewReader(tt.text))} {
				got, notes, err := read(src, tt.dialect)
				if got != tt.want || err != nil || (len(notes) > 0) != tt.noted {
					t.Errorf("got %q, notes %q, error %v\nwant %q", got, notes, err, tt.want)
				}
			}
		})
	}
}

func TestReaderRefuses(t *testing.T) {
	tests := []struct {
		name, text string
		want       error
		mentions   string
	}{
		{"short row", "a,b\r\n1,2\r\n\r\n3\r\n", csv.ErrFormat, "line 4"},
		{"long row", "1,2\n3,4,5\n", csv.ErrFormat, "line 2"},
		{"short first row", "a,b\n1\n3,4\n", csv.ErrFormat, "line 2"},
		{"ragged top", "x,1\ny,1,2\nz,3,4\n", csv.ErrFormat, "skip"},
		{"narrow header", "a,b\n1,5,2,5\n", csv.ErrFormat, "decimal"},
		{"one column or two", "temp\n1,5\n2,5\n", csv.ErrFormat, "decimal"},
		{"line after a quoted break", "a,b\n1,\"x\ny\"\n2\n", csv.ErrFormat, "line 4"},
		{"open quote", "a,b\n1,\"x\n2,y\n", csv.ErrFormat, "line 2"},
		{"UTF-16", "\xff\xfea\x00,\x00b\x00\n\x00", csv.ErrFormat, "UTF-8"},
		{"UTF-16 with no zero on line 1", "\xff\xfe\x29\x6e\n\x001\x00", csv.ErrFormat, "UTF-8"},
		{"Latin-1 names", "a,\xb0C\n1,2\n", csv.ErrFormat, "line 1 is not UTF-8"},
		{"Latin-1 thousands", "a,b\n1,2\xa0000\n", csv.ErrFormat, "UTF-8"},
		{"gap that ends the first row", "1,2,\n3,4,5\n", csv.ErrGap, "line 1, column 2"},
		{"names or a bad cell", "1.5,oops\n1,2\n", csv.ErrAmbiguous, "header option"},
		{"names or a count", "0,1,2,3\n5,6,7,8\n", csv.ErrAmbiguous, "header option"},
		{"decimals or thousands", "a\tb\n1,234\t5\n", csv.ErrAmbiguous, "decimal option"},
		{"two decimal marks", "a;b\n1.234;5\n2,5;6\n", csv.ErrAmbiguous, "decimal"},
	}
	for _, tt := range tests {
		got, _, err := read(strings.NewReader(tt.text), csv.Dialect{})
		if !errors.Is(err, tt.want) || !strings.Contains(err.Error(), tt.mentions) {
			t.Errorf("%s: got %q, %v; want %v, mentioning %q", tt.name, got, err, tt.want, tt.mentions)
		}
	}
	for _, d := range []csv.Dialect{{Separator: '"'}, {Decimal: ';'}, {Header: 9}, {Skip: -1}} {
		if _, _, err := read(strings.NewReader("1\n"), d); !errors.Is(err, csv.ErrDialect) {
			t.Errorf("%+v: got %v", d, err)
		}
	}
}

// endless repeats a byte for ever.
type endless byte

func (e endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(e)
	}
	return len(p), nil
}

func TestLimits(t *testing.T) {
	if testing.Short() {
		t.Skip("reads rows of the greatest size")
	}
	for _, src := range []io.Reader{endless('1'), strings.NewReader(strings.Repeat("1,", csv.MaxColumns+1))} {
		if _, _, err := read(src, csv.Dialect{}); !errors.Is(err, csv.ErrLimit) {
			t.Errorf("got %v, want ErrLimit", err)
		}
	}
}

func TestReadErrorIsNotARow(t *testing.T) {
	src := io.MultiReader(strings.NewReader("1,2\n3,4"), iotest.ErrReader(io.ErrClosedPipe))
	r, err := csv.NewReader(src, csv.Dialect{})
	if err != nil {
		t.Fatal(err)
	}
	if first, second := r.Next(), r.Next(); first != nil || second != io.ErrClosedPipe {
		t.Errorf("got %v, then %v", first, second)
	}
}

func TestNumbersMatchStrconv(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	cells := []string{"9007199254740993.0", "4503599627370496.5", "4503599627370497.5", "18446744073709551616", "-0", "-.5", "5.", "0e-25", "1e5", "1e-005", "1E+100", "9999999999999999999e-27"}
	for range 20000 {
		digits := strings.Repeat("0", rng.IntN(4)) + strconv.FormatUint(rng.Uint64()>>rng.IntN(30), 10)
		point := rng.IntN(len(digits) + 1)
		cells = append(cells, digits[:point]+"."+digits[point:], "-"+digits, fmt.Sprintf("%s.%se%+03d", digits[:point], digits[point:], rng.IntN(60)-35))
	}
	r, err := csv.NewReader(strings.NewReader(strings.Join(cells, "\n")), csv.Dialect{Decimal: '.'})
	if err != nil {
		t.Fatal(err)
	}
	for _, cell := range cells {
		if err := r.Next(); err != nil {
			t.Fatal(err)
		}
		want, _ := strconv.ParseFloat(cell, 64)
		if got, err := r.Number(0); err != nil || math.Float64bits(got) != math.Float64bits(want) {
			t.Fatalf("%s: got %v, %v; want %v", cell, got, err, want)
		}
	}
}
