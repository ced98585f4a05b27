package npz_test

import (
	"bytes"
	"fmt"
	"log"
	"os"

	"github.com/pangolin-ml/pangolin/io/npy"
	"github.com/pangolin-ml/pangolin/io/npz"
)

func Example() {
	file, err := os.ReadFile("../npy/testdata/numpy.npz")
	if err != nil {
		log.Fatal(err)
	}
	archive, err := npz.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		log.Fatal(err)
	}
	array, err := archive.Open("unicode")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(npy.ReadStrings(array))
	// Output: [cat été 猫] <nil>
}
