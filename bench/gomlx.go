package main

import (
	"fmt"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/mat"
)

// goMLX enters GoMLX's pure-Go back end. It is slow to compile, so only the build that withGoMLX makes sets this.
var goMLX interface {
	product(a, b mat.Matrix) []goPeer
	encoding(model *ae.Model, x mat.Matrix, batch int) []goPeer
	training(model *ae.Model, x mat.Matrix) []goPeer
}

func (p product) besideGoMLX() line {
	return line{name: fmt.Sprint("gomlx/", p), platform: withGoMLX, measure: func(r run) (row, error) {
		c, a, b := p.contest(1)
		c.goPeers = goMLX.product(a, b)
		return r.hold(c)
	}}
}

func encodingBesideGoMLX(l layer) line {
	return line{name: fmt.Sprintf("gomlx/encode/%v/%s", l, dense), platform: withGoMLX, measure: func(r run) (row, error) {
		p, err := newForwardPass("encode", l, dense)
		if err != nil {
			return row{}, err
		}
		p.target, p.goPeers = 1, goMLX.encoding(p.model, p.x, l.batch)
		return r.hold(p.contest)
	}}
}

func trainingBesideGoMLX(l layer) line {
	return line{name: fmt.Sprintf("gomlx/train/cae/%v/%s", l, dense), platform: withGoMLX, measure: func(r run) (row, error) {
		s, err := newTrainingStep("cae", l, dense, ae.Float32)
		if err != nil {
			return row{}, err
		}
		s.target, s.goPeers = 1, goMLX.training(s.model, s.x)
		return r.hold(s.contest)
	}}
}
