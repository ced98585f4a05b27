// Package digits embeds a sample of MNIST for the demo. README.md gives its credit.
package digits

import (
	"bytes"
	_ "embed"

	"github.com/pangolin-ml/pangolin/io/dataset"
)

// Credit says whose work the digits are.
const Credit = "MNIST, by Yann LeCun, Corinna Cortes and Christopher Burges"

var (
	//go:embed train-images.idx.gz
	trainImages []byte
	//go:embed test-images.idx.gz
	testImages []byte
	//go:embed test-labels.idx.gz
	testLabels []byte
)

// Train returns the first 5,000 training images.
func Train() (*dataset.Data, error) {
	return dataset.Read(bytes.NewReader(trainImages), dataset.Options{})
}

// Test returns the first 1,000 test images, with their labels.
func Test() (*dataset.Data, error) {
	data, err := dataset.Read(bytes.NewReader(testImages), dataset.Options{})
	if err != nil {
		return nil, err
	}
	data.Labels, err = dataset.ReadLabels(bytes.NewReader(testLabels))
	return data, err
}
