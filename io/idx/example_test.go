package idx_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/pangolin-ml/pangolin/io/idx"
)

func Example() {
	r, err := idx.NewReader(strings.NewReader("\x00\x00\x08\x01" + "\x00\x00\x00\x03" + "\x05\x00\x04"))
	if err != nil {
		log.Fatal(err)
	}
	digits := make([]float32, 3)
	_, err = r.ReadFloat32s(digits)
	fmt.Println(r.Shape(), digits, err)
	// Output: [3] [5 0 4] <nil>
}
