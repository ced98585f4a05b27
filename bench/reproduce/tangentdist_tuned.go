package main

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/tangentdist"
)

// A recipe is a way to prepare and compare images.
type recipe struct {
	Unit        bool // whether each image is scaled to length 1
	Blur, Sigma float64
	Copies      int // of each training image: itself, then moved a pixel straight, then diagonally
	Shortlist   int
}

func (r recipe) prepare(m images, copies int) images {
	out := images{mat.New(copies*m.x.Rows, m.x.Cols), slices.Repeat(m.labels, copies), m.shape}
	height, width := m.shape.Height, m.shape.Width
	for i := range out.x.Rows {
		move := [...][2]int{{0, 0}, {1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {1, -1}, {-1, 1}, {-1, -1}}[i/m.x.Rows]
		part := func(row []float32, down, across int) mat.Matrix {
			return mat.Of(height, width, row).View(max(0, down), max(0, across), height-down*down, width-across*across)
		}
		row := out.x.Row(i)
		mat.Copy(part(row, move[0], move[1]), part(m.x.Row(i%m.x.Rows), -move[0], -move[1]))
		if r.Unit {
			toUnitLength(row)
		}
	}
	return out
}

func toUnitLength(row []float32) {
	var square float64
	for _, v := range row {
		square += float64(v) * float64(v)
	}
	for j := range row {
		row[j] /= float32(math.Sqrt(square))
	}
}

func (r recipe) fit(ctx context.Context, train images, rule knn.Rule) (*tangentdist.Model, error) {
	source, err := train.deformations(r.Blur, r.Sigma)
	if err != nil {
		return nil, err
	}
	train = r.prepare(train, r.Copies)
	return tangentdist.Fit(ctx, train.x, train.labels, tangentdist.Config{Source: source, Shortlist: r.Shortlist, Rule: rule})
}

// validate chooses a Gaussian vote, and counts its errors. Each validation row is left out with all its copies.
func (r recipe) validate(ctx context.Context, train images, validation int) (rule knn.Rule, errors int, err error) {
	rule, n := knn.Rule{K: 16, Vote: knn.Gaussian}, train.x.Rows
	m, err := r.fit(ctx, train, knn.Rule{K: 1})
	if err != nil {
		return rule, 0, err
	}
	ids := make([]int, validation)
	for i := range ids {
		ids[i] = n - validation + i
	}
	lists, err := m.SearchSelf(ctx, nil, ids, rule.K+r.Copies-1)
	if err != nil {
		return rule, 0, err
	}
	for i, id := range ids {
		lists[i] = slices.DeleteFunc(lists[i], func(found knn.Neighbor) bool { return found.ID%n == id })
	}
	rule, errors = rule.Choose(lists, ids, slices.Repeat(train.labels, r.Copies))
	return rule, errors, nil
}

// tunedImageTangents tries one change at a time, and keeps those that lower the error on
// the last 10,000 training rows, or all if fewer. The test rows meet only the last recipe kept.
func tunedImageTangents(ctx context.Context, _ *run, d split) (outcome, error) {
	best, bestRule, least := recipe{Blur: 0.75, Sigma: 0.4, Copies: 1, Shortlist: 100}, knn.Rule{}, math.MaxInt
	for _, change := range []func(*recipe){
		func(*recipe) {},
		func(r *recipe) { r.Unit = true },
		func(r *recipe) { r.Blur, r.Sigma = 0.5, 0.5 },
		func(r *recipe) { r.Shortlist = 300 },
		func(r *recipe) { r.Copies = 9 },
	} {
		r := best
		change(&r)
		rule, errors, err := r.validate(ctx, d.all, min(d.all.x.Rows, 10_000))
		if err != nil {
			return outcome{}, err
		}
		if errors < least {
			best, bestRule, least = r, rule, errors
		}
	}
	m, err := best.fit(ctx, d.all, bestRule)
	if err != nil {
		return outcome{}, err
	}
	errors, err := best.prepare(d.test, 1).errorsOf(ctx, m)
	return d.test.scored(errors, fmt.Sprintf("%v, K=%d", best, bestRule.K)), err
}

func (r recipe) String() string {
	text := fmt.Sprintf("blur %g, shortlist %d", r.Blur, r.Shortlist)
	if r.Unit {
		text += ", unit length"
	}
	if r.Copies > 1 {
		text += fmt.Sprintf(", %d moved copies", r.Copies-1)
	}
	return text
}
