package images_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"log"

	"github.com/pangolin-ml/pangolin/io/images"
)

func Example() {
	var file bytes.Buffer
	if err := png.Encode(&file, &image.Gray{Pix: []byte{0, 10, 200, 255}, Stride: 2, Rect: image.Rect(0, 0, 2, 2)}); err != nil {
		log.Fatal(err)
	}
	im, err := images.Open(&file)
	if err != nil {
		log.Fatal(err)
	}
	row := make([]float32, 2)
	err = im.Read(row, images.Shape{Height: 2, Width: 1, Channels: 1})
	fmt.Println(im.Shape, row, err)
	// Output: {2 2 1} [5 227.5] <nil>
}
