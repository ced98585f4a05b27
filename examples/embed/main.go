// Embed carries a trained detector inside its own binary, and judges a pump's readings
// from standard input: five numbers a line, with spaces between them. To build it for
// a 64-bit or a 32-bit ARM board:
//
//	GOOS=linux GOARCH=arm64 go build -ldflags='-s -w' ./examples/embed
//	GOOS=linux GOARCH=arm GOARM=7 go build -ldflags='-s -w' ./examples/embed
//
// It imports package anomaly and not package pangolin, which would bring every other
// model and file format with it. The readings in normal.csv and today.csv are simulated.
package main

import (
	"bufio"
	_ "embed"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/pangolin-ml/pangolin/anomaly"
)

//go:generate go run ../../cmd/pangolin train detector normal.csv -drop time -o pump.safetensors
//go:embed pump.safetensors
var model []byte

func watch(w io.Writer, readings io.Reader) error {
	detector, err := anomaly.Load(model)
	if err != nil {
		return err
	}
	var row []float32
	result := anomaly.Result{Blamed: make([]anomaly.Blame, 1)}
	lines := bufio.NewScanner(readings)
	for lines.Scan() {
		row = row[:0]
		for field := range strings.FieldsSeq(lines.Text()) {
			v, err := strconv.ParseFloat(field, 32)
			if err != nil {
				return err
			}
			row = append(row, float32(v))
		}
		if err := detector.Score(&result, row); err != nil {
			return err
		}
		if b := result.Blamed[0]; result.Anomaly {
			fmt.Fprintf(w, "%.4f anomaly: %s is %.3g, and should be about %.3g\n", result.Score, b.Name, b.Value, b.Expected)
		} else {
			fmt.Fprintf(w, "%.4f ok\n", result.Score)
		}
	}
	return lines.Err()
}

func main() {
	if err := watch(os.Stdout, os.Stdin); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
