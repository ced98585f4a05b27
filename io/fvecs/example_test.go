package fvecs_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/pangolin-ml/pangolin/io/fvecs"
)

func Example() {
	r, err := fvecs.NewReader(strings.NewReader("\x02\x00\x00\x00" + "\x00\x00\x80\x3f" + "\x00\x00\x20\xc0"))
	if err != nil {
		log.Fatal(err)
	}
	row := make([]float32, r.Width())
	for err = r.Read(row); err == nil; err = r.Read(row) {
		fmt.Println(row)
	}
	fmt.Println(err)
	// Output:
	// [1 -2.5]
	// EOF
}
