package knn_test

import (
	"context"
	"fmt"
	"log"

	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
)

func Example() {
	rows := mat.Of(4, 2, []float32{
		0, 0,
		3, 4,
		6, 8,
		0, 1,
	})
	index, err := knn.Fit(context.Background(), rows, knn.Config{})
	if err != nil {
		log.Fatal(err)
	}
	found, err := index.Search(nil, []float32{0, 0}, 3)
	if err != nil {
		log.Fatal(err)
	}
	for _, n := range found {
		fmt.Println("row", n.ID, "at", n.Distance)
	}
	// Output:
	// row 0 at 0
	// row 3 at 1
	// row 1 at 5
}

func ExampleIndex_Add() {
	ctx := context.Background()
	index, err := knn.Fit(ctx, mat.Of(2, 1, []float32{10, 20}), knn.Config{})
	if err != nil {
		log.Fatal(err)
	}
	if err := index.Remove(ctx, 0); err != nil {
		log.Fatal(err)
	}
	id, err := index.Add(ctx, mat.RowVector([]float32{12}))
	if err != nil {
		log.Fatal(err)
	}
	found, err := index.Within(nil, []float32{10}, 10)
	fmt.Println(id, found, err)
	// Output: 2 [{2 2} {1 10}] <nil>
}

func ExampleIndex_SearchSelf() {
	ctx := context.Background()
	index, err := knn.Fit(ctx, mat.Of(3, 1, []float32{0, 1, 10}), knn.Config{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(index.SearchSelf(ctx, nil, nil, 1))
	// Output: [[{1 1}] [{0 1}] [{1 9}]] <nil>
}

func ExampleFitClassifier() {
	// The row at 2.1 is mislabelled, which misleads a vote of one neighbour.
	rows := mat.Of(9, 1, []float32{0, 1, 2, 2.1, 3, 10, 11, 12, 13})
	labels := []int{0, 0, 0, 1, 0, 1, 1, 1, 1}
	classifier, err := knn.FitClassifier(context.Background(), rows, labels, knn.ClassifierConfig{})
	if err != nil {
		log.Fatal(err)
	}
	probabilities := make([]float32, classifier.Classes())
	class, err := classifier.Classify(probabilities, []float32{2.2})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("k = %d, class %d, probabilities %.2f\n", classifier.Rule().K, class, probabilities)
	// Output: k = 3, class 0, probabilities [0.67 0.33]
}
