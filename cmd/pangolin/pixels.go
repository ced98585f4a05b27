package main

import (
	"math"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/io/dataset"
)

// noteOddPixels points out images that seem to be in other units than m was trained on.
func noteOddPixels(c *console, m *pangolin.Model, images *dataset.Data) {
	black, white := m.PixelRange()
	if black == white {
		return
	}
	least, greatest := math.Inf(1), math.Inf(-1)
	for i := range images.X.Rows {
		for j := range images.X.Cols {
			least, greatest = min(least, images.At(i, j)), max(greatest, images.At(i, j))
		}
	}
	const far = 8 // more than noise or dim light explains
	if ratio := (greatest - least) / float64(white-black); ratio > far || 0 < ratio && ratio < 1.0/far {
		c.notef("these pixels run from %.4g to %.4g, and the model was trained on %.4g to %.4g; check their units", least, greatest, black, white)
	}
}
