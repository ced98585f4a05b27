package mtc

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/internal/pick"
	"github.com/pangolin-ml/pangolin/internal/training"
	"github.com/pangolin-ml/pangolin/mat"
)

// data is the training rows, checked and described.
type data struct {
	*training.Profile
	x       mat.Matrix
	labels  []int
	classes int
	// labelled lists the rows that have labels, by class.
	labelled []int
}

func newData(ctx context.Context, x mat.Matrix, labels []int) (d *data, err error) {
	if err := check.Shape("the data", x, x.Rows, x.Cols); err != nil {
		return nil, err
	}
	if len(labels) != x.Rows {
		return nil, fmt.Errorf("%w: there are %d labels for %d rows", ErrShape, len(labels), x.Rows)
	}
	d = &data{x: x, labels: labels}
	if d.Profile, err = training.NewProfile(ctx, training.MatrixSource(x), nil); err != nil {
		return nil, err
	}
	for i, label := range labels {
		if label < Unlabeled || label >= check.MaxClasses {
			return nil, fmt.Errorf("%w: row %d has the label %d, and labels run from 0 to %d, or are Unlabeled", ErrValue, i, label, check.MaxClasses-1)
		} else if label != Unlabeled {
			d.labelled, d.classes = append(d.labelled, i), max(d.classes, label+1)
		}
	}
	slices.SortStableFunc(d.labelled, func(a, b int) int { return labels[a] - labels[b] })
	if len(d.labelled) == 0 || labels[d.labelled[0]] == d.classes-1 {
		return nil, fmt.Errorf("%w: a classifier needs labels of at least two classes", ErrValue)
	}
	return d, nil
}

// byClass returns the labelled rows of each class that has any.
func (d *data) byClass() (groups [][]int) {
	for rest := d.labelled; len(rest) > 0; {
		size := 1
		for size < len(rest) && d.labels[rest[size]] == d.labels[rest[0]] {
			size++
		}
		groups, rest = append(groups, rest[:size]), rest[size:]
	}
	return groups
}

const (
	// The margin is measured from about marginRows rows, to about marginOthers.
	marginRows, marginOthers = 256, 8192
	// It reaches past the nearest few, which in overlapping classes lie close by chance.
	marginRank = 5
)

// margin returns the distance between classes: the least, over the classes, of the
// median distance from their rows to the nearby rows of another.
func (d *data) margin(ctx context.Context, workers int) (float64, error) {
	groups := d.byClass()
	sample := func(group []int, total int) (rows []int) {
		for _, i := range pick.Spread(len(group), 1+total/len(groups)) {
			rows = append(rows, group[i])
		}
		return rows
	}
	var others []int
	for _, group := range groups {
		others = append(others, sample(group, marginOthers)...)
	}
	measured := pick.Spread(len(groups), marginRows/8)
	medians := make([]float64, len(measured))
	err := par.Each(ctx, workers, len(measured), func(task, _ int) error {
		var gaps, squares []float64
		for _, row := range sample(groups[measured[task]], marginRows*len(groups)/len(measured)) {
			if err := ctx.Err(); err != nil {
				return err
			}
			squares = squares[:0]
			for _, other := range others {
				if d.labels[other] != d.labels[row] {
					squares = append(squares, asm.SquaredDistance(d.x.Row(row), 1, d.x.Row(other), 1, nil))
				}
			}
			slices.Sort(squares)
			gaps = append(gaps, math.Sqrt(squares[min(marginRank-1, len(squares)/20)]))
		}
		slices.Sort(gaps)
		medians[task] = gaps[len(gaps)/2]
		return nil
	})
	return slices.Min(medians), err
}
