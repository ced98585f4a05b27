// Stream learns from readings as they arrive, in constant memory, and follows a machine
// whose behaviour drifts. One goroutine trains an auto-encoder and publishes snapshots,
// which any others may use without a lock.
package main

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"sync/atomic"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/mat"
)

const batches, batchRows, snapshotEvery = 1500, 16, 100

// read fills batch with readings of three sensors that one load drives. The last wears with age.
func read(batch mat.Matrix, rng *rand.Rand, age float64) {
	for i := range batch.Rows {
		load := rng.NormFloat64()
		for j, gain := range [...]float64{1, -0.5, 1 - 2*age} {
			batch.Set(i, j, float32(gain*load+0.02*rng.NormFloat64()))
		}
	}
}

// learn trains on the stream. It keeps latest up to date, and returns the first snapshot.
func learn(latest *atomic.Pointer[ae.Model], rng *rand.Rand) (first *ae.Model, err error) {
	batch := mat.New(batchRows, 3)
	read(batch, rng, 0)
	trainer, err := ae.NewTrainer(batch, ae.Config{Hidden: []int{1}, Activation: ae.Linear, Rate: 0.02})
	if err != nil {
		return nil, err
	}
	for step := 1; step <= batches; step++ {
		read(batch, rng, float64(step)/batches)
		if _, err := trainer.Step(batch); err != nil {
			return nil, err
		}
		if step%snapshotEvery == 0 {
			snapshot, err := trainer.Snapshot()
			if err != nil {
				return nil, err
			}
			if latest.Swap(snapshot) == nil {
				first = snapshot
			}
		}
	}
	return first, nil
}

// misfit returns the root mean square of the model's errors in reconstructing rows.
func misfit(model *ae.Model, rows mat.Matrix) (float64, error) {
	back, sum := make([]float32, rows.Cols), 0.0
	for i := range rows.Rows {
		if err := model.Reconstruct(back, rows.Row(i)); err != nil {
			return 0, err
		}
		for j, v := range rows.Row(i) {
			sum += math.Pow(float64(v-back[j]), 2)
		}
	}
	return math.Sqrt(sum / float64(rows.Rows*rows.Cols)), nil
}

// run returns how well the first and the latest snapshot fit the machine as it ends up.
func run() (stale, fresh float64, err error) {
	var latest atomic.Pointer[ae.Model]
	rng := rand.New(rand.NewPCG(1, 2))
	first, err := learn(&latest, rng)
	if err != nil {
		return 0, 0, err
	}
	now := mat.New(200, 3)
	read(now, rng, 1)
	if stale, err = misfit(first, now); err != nil {
		return 0, 0, err
	}
	fresh, err = misfit(latest.Load(), now)
	return stale, fresh, err
}

func main() {
	stale, fresh, err := run()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("error on the newest readings: %.3f for the first snapshot, %.3f for the latest\n", stale, fresh)
}
