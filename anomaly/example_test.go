package anomaly_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/pangolin-ml/pangolin/anomaly"
	"github.com/pangolin-ml/pangolin/mat"
)

// A fan's flow and power follow its speed. Each value of the second row is usual, but not with the others.
func Example() {
	normal := mat.New(200, 3)
	for i := range normal.Rows {
		speed := float32(i) / 20
		copy(normal.Row(i), []float32{speed, 2 * speed, speed * speed})
	}
	detector, err := anomaly.Fit(context.Background(), normal, anomaly.Config{Columns: []string{"speed", "flow", "power"}})
	if err != nil {
		log.Fatal(err)
	}

	result := anomaly.Result{Blamed: make([]anomaly.Blame, 1)}
	for _, row := range [][]float32{{5.01, 10.02, 25.1}, {5, 16, 25}} {
		if err := detector.Score(&result, row); err != nil {
			log.Fatal(err)
		}
		if worst := result.Blamed[0]; result.Anomaly {
			fmt.Printf("%s is %.0f, and should be %.0f\n", worst.Name, worst.Value, worst.Expected)
		} else {
			fmt.Println("normal")
		}
	}
	// Output:
	// normal
	// flow is 16, and should be 10
}

// A sensor that should swing sticks at a usual value. Only a window can tell.
func ExampleStream() {
	swing := func(t int) float32 { return float32(math.Sin(float64(t) / 3)) }
	normal := mat.New(400, 1)
	for t := range normal.Rows {
		normal.Set(t, 0, swing(t))
	}
	detector, err := anomaly.Fit(context.Background(), normal, anomaly.Config{Window: 6})
	if err != nil {
		log.Fatal(err)
	}

	stream := detector.NewStream()
	var result anomaly.Result
	for t := 0; !result.Anomaly; t++ {
		if err := stream.Score(&result, []float32{swing(min(t, 20))}); err != nil {
			log.Fatal(err)
		}
		if result.Anomaly {
			fmt.Println("stuck at step", t)
		}
	}
	// Output: stuck at step 21
}
