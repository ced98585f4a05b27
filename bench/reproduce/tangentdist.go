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

// A digitTask is a published split. Settings are tried on its last validation training rows.
type digitTask struct {
	name        string
	train, test images
	validation  int
}

func eachDigitTask(do func(digitTask) error) error {
	var parts [5]images
	for i, name := range []string{"train", "valid", "test", "train", "t10k"} {
		load := loadUSPS
		if i >= 3 {
			load = loadMNIST
		}
		var err error
		if parts[i], err = load(name); err != nil {
			return err
		}
	}
	usps := joined(parts[0], parts[1])
	if err := do(digitTask{"USPS", usps, parts[2], usps.x.Rows}); err != nil {
		return err
	}
	return do(digitTask{"MNIST", parts[3], parts[4], 10_000})
}

func joined(parts ...images) images {
	all := images{shape: parts[0].shape}
	var values []float32
	for _, part := range parts {
		values, all.labels = append(values, part.x.Data...), append(all.labels, part.labels...)
	}
	all.x = mat.Of(len(all.labels), parts[0].x.Cols, values)
	return all
}

type batchClassifier interface {
	ClassifyBatch(ctx context.Context, classes []int, probabilities, queries mat.Matrix) error
}

func (m images) errorsOf(ctx context.Context, c batchClassifier) (errors int, err error) {
	classes := make([]int, m.x.Rows)
	err = c.ClassifyBatch(ctx, classes, mat.Matrix{}, m.x)
	for i, class := range classes {
		if class != m.labels[i] {
			errors++
		}
	}
	return errors, err
}

func (m images) errorRate(errors int) string {
	return fmt.Sprintf("%.2f%% (%d)", 100*float64(errors)/float64(m.x.Rows), errors)
}

func euclideanErrors(ctx context.Context, train, test images, rule knn.Rule) (int, error) {
	c, err := knn.FitClassifier(ctx, train.x, train.labels, knn.ClassifierConfig{Rule: rule})
	if err != nil {
		return 0, err
	}
	return test.errorsOf(ctx, c)
}

func tangentErrors(ctx context.Context, train, test images, c tangentdist.Config) (errors int, chosen tangentdist.Config, err error) {
	m, err := tangentdist.Fit(ctx, train.x, train.labels, c)
	if err != nil {
		return 0, c, err
	}
	errors, err = test.errorsOf(ctx, m)
	return errors, m.Config(), err
}

func (m images) deformations(blur, sigma float64) (*tangentdist.Image, error) {
	return tangentdist.NewImage(tangentdist.ImageConfig{Height: m.shape.Height, Width: m.shape.Width, Blur: blur, Sigma: sigma})
}

// imageTangents measures the defaults, each side alone, and what a shortlist costs.
func imageTangents(ctx context.Context) error {
	fmt.Println("| Data | Distance | Shortlist | K | Test error |\n|---|---|---|---|---|")
	return eachDigitTask(func(d digitTask) error {
		nearest := knn.Rule{K: 1}
		errors, err := euclideanErrors(ctx, d.train, d.test, nearest)
		if err != nil {
			return err
		}
		fmt.Printf("| %s | Euclidean | | 1 | %s |\n", d.name, d.test.errorRate(errors))
		settings := []tangentdist.Config{{}, {Sides: tangentdist.Query, Rule: nearest}, {Sides: tangentdist.Rows, Rule: nearest}}
		for _, length := range []int{1, 10, 30, 100, 300, 1000} {
			settings = append(settings, tangentdist.Config{Shortlist: length, Rule: nearest})
		}
		if d.train.x.Rows < 10_000 { // MNIST has forty times the pairs
			settings = append(settings, tangentdist.Config{Shortlist: d.train.x.Rows, Rule: nearest})
		}
		for _, c := range settings {
			if c.Source, err = d.train.deformations(0, 0); err != nil {
				return err
			}
			errors, chosen, err := tangentErrors(ctx, d.train, d.test, c)
			if err != nil {
				return err
			}
			name := "sides: " + c.Sides.String()
			if c.K == 0 {
				name = "defaults"
			}
			fmt.Printf("| %s | %s | %d | %d | %s |\n", d.name, name, chosen.Shortlist, chosen.K, d.test.errorRate(errors))
		}
		return nil
	})
}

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
func (r recipe) validate(ctx context.Context, d digitTask) (rule knn.Rule, errors int, err error) {
	rule, n := knn.Rule{K: 16, Vote: knn.Gaussian}, d.train.x.Rows
	m, err := r.fit(ctx, d.train, knn.Rule{K: 1})
	if err != nil {
		return rule, 0, err
	}
	ids := make([]int, d.validation)
	for i := range ids {
		ids[i] = n - d.validation + i
	}
	lists, err := m.SearchSelf(ctx, nil, ids, rule.K+r.Copies-1)
	if err != nil {
		return rule, 0, err
	}
	for i, id := range ids {
		lists[i] = slices.DeleteFunc(lists[i], func(found knn.Neighbor) bool { return found.ID%n == id })
	}
	rule, errors = rule.Choose(lists, ids, slices.Repeat(d.train.labels, r.Copies))
	return rule, errors, nil
}

// tunedImageTangents tries one change at a time, and keeps those that lower the
// validation error. The test rows meet only the last recipe kept.
func tunedImageTangents(ctx context.Context) error {
	fmt.Println("| Data | Recipe | Validation errors | Test error |\n|---|---|---|---|")
	return eachDigitTask(func(d digitTask) error {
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
			rule, errors, err := r.validate(ctx, d)
			if err != nil {
				return err
			}
			fmt.Printf("| %s | %+v | %d | |\n", d.name, r, errors)
			if errors < least {
				best, bestRule, least = r, rule, errors
			}
		}
		m, err := best.fit(ctx, d.train, bestRule)
		if err != nil {
			return err
		}
		errors, err := best.prepare(d.test, 1).errorsOf(ctx, m)
		fmt.Printf("| %s | %+v, %+v | %d | %s |\n", d.name, best, bestRule, least, d.test.errorRate(errors))
		return err
	})
}
