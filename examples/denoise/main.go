// Denoise learns how a machine's four sensors move together, and uses that to
// clean their readings one at a time, as a deployed program would.
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
)

var sensors = []struct {
	name  string
	at    func(load float64) float64
	noise float64
}{
	{"speed", func(load float64) float64 { return 600 + 2400*load }, 100},
	{"current", func(load float64) float64 { return 2 + 14*load*load }, 0.6},
	{"temperature", func(load float64) float64 { return 25 + 50*math.Tanh(2*load) }, 2},
	{"vibration", func(load float64) float64 { return 0.02 * math.Sin(3*load) }, 0.001},
}

// read sets reading to what the sensors report at a given load.
func read(reading []float32, load float64, rng *rand.Rand) {
	for j, s := range sensors {
		reading[j] = float32(s.at(load) + s.noise*rng.NormFloat64())
	}
}

// train returns the bytes of a model file, which could go in a go:embed variable.
func train(ctx context.Context, rng *rand.Rand) ([]byte, error) {
	data := &dataset.Data{X: mat.New(1000, len(sensors))}
	for _, s := range sensors {
		data.Columns = append(data.Columns, s.name)
	}
	for i := range data.X.Rows {
		read(data.X.Row(i), rng.Float64(), rng)
	}
	// Only the load varies, so a code of one value holds all but the noise.
	method := pangolin.AutoEncoder{Hidden: []int{16, 1}, Code: ae.Linear, Epochs: 60}
	model, err := pangolin.Train(ctx, data, pangolin.Config{Method: method})
	if err != nil {
		return nil, err
	}
	return model.MarshalBinary()
}

// run returns each sensor's root mean squared error after denoising.
func run(ctx context.Context) ([]float64, error) {
	rng := rand.New(rand.NewPCG(1, 2))
	file, err := train(ctx, rng)
	if err != nil {
		return nil, err
	}
	model, err := pangolin.Load(file)
	if err != nil {
		return nil, err
	}

	const readings = 500
	reading, clean := make([]float32, model.Width()), make([]float32, model.Width())
	rms := make([]float64, len(sensors))
	for range readings {
		load := rng.Float64()
		read(reading, load, rng)
		if err := model.Reconstruct(clean, reading); err != nil {
			return nil, err
		}
		for j, s := range sensors {
			rms[j] = math.Hypot(rms[j], (float64(clean[j])-s.at(load))/math.Sqrt(readings))
		}
	}
	return rms, nil
}

func main() {
	rms, err := run(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	for j, s := range sensors {
		fmt.Printf("%-12s noise %-6g after denoising %.2g\n", s.name, s.noise, rms[j])
	}
}
