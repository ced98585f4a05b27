package main

import (
	"bytes"
	"os"
	"path/filepath"

	"github.com/pangolin-ml/pangolin/plot"
)

// savePicture writes a figure as SVG or PNG, as its name says.
func savePicture(name string, figure plot.Figure) error {
	write := plot.WritePNG
	if filepath.Ext(name) == ".svg" {
		write = plot.WriteSVG
	}
	var file bytes.Buffer
	if err := write(&file, figure); err != nil {
		return err
	}
	if err := os.MkdirAll(*pictureDir, 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(*pictureDir, name), file.Bytes(), 0o644)
}

func (m images) features() plot.Features { return plot.Features{Shape: plot.Shape(m.shape), White: 1} }

// inColumns lays a grid of images out wide, to suit a page.
func inColumns(figure plot.Figure, columns int) plot.Grid {
	grid := figure.(plot.Grid)
	grid.Columns = columns
	return grid
}
