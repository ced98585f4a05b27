package plot_test

import (
	"fmt"
	"io"
	"log"

	"github.com/pangolin-ml/pangolin/plot"
)

// A ready-made figure is a plain value, which may be changed before it is drawn.
func Example() {
	chart, err := plot.Scores([]float64{0.2, 0.3, 1.4, 0.25}, 0.5, nil)
	if err != nil {
		log.Fatal(err)
	}
	chart.X.Label = "minute"
	if err := plot.WriteSVG(io.Discard, chart); err != nil {
		log.Fatal(err)
	}
	fmt.Println(chart.Title)
	// Output: 1 of 4 rows score above 0.5
}
