// This program trains, saves and loads an auto-encoder, and imports nothing else that it could avoid.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/mat"
)

func main() {
	m, err := ae.Fit(context.Background(), mat.Of(4, 2, []float32{0, 0, 1, 1, 2, 2, 3, 3}), ae.Config{Kind: ae.Manifold, Epochs: 1})
	if err != nil {
		log.Fatal(err)
	}
	file, err := m.MarshalBinary()
	if err != nil {
		log.Fatal(err)
	}
	if m, err = ae.Load(file); err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.Width(), "columns")
}
