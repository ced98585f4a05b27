package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"math"
	"slices"
	"strconv"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/knn"
)

// defaultNeighbors is -k for a model that has none of its own.
const defaultNeighbors = 10

// A search lists neighbours, a batch of queries at a time.
type search struct {
	model  *pangolin.Model
	k      count // 0 for all within the radius
	radius float64

	files []string // of the training rows, if they are to be shown
	lists [][]knn.Neighbor
	done  int // queries so far
}

const neighborsDetails = `
MODEL is knn. The columns are query,rank,row,distance: the number of a row of DATA,
the neighbour's place from the nearest, and its number among the training rows,
all from 0. Distances are between rows as the model scales them. Without DATA,
the queries are the training rows, and none is its own neighbour.

  pangolin neighbors knn.model queries.csv -k 5
  pangolin neighbors knn.model -radius 0      # finds repeated rows`

func defineNeighbors(flags *flag.FlagSet) action {
	var f queryFlags
	s := search{radius: math.Inf(1)}
	f.define(flags)
	flags.Var(&s.k, "k", "the `number` of neighbours for each query (default: the model's -k, or else 10)")
	flags.Func("radius", "list all the rows within this `distance`, or with -k the nearest of them", func(text string) (err error) {
		if s.radius, err = strconv.ParseFloat(text, 64); err != nil || !(s.radius >= 0 && s.radius <= math.MaxFloat64) {
			return errors.New("want a number that is finite and not negative")
		}
		return nil
	})
	showFiles := flags.Bool("files", false, "add the columns query_file and row_file, for a model of a folder of images")
	path := defineRecordOutput(flags)

	return func(ctx context.Context, c *console, args []string) (err error) {
		if s.model, err = f.openModel(ctx, c, args, *path); err != nil {
			return err
		}
		settings, ok := s.model.KNN()
		switch {
		case !ok:
			return errKind(args[0], s.model, "a knn model")
		case math.IsInf(s.radius, 1):
			s.k = cmp.Or(s.k, count(settings.K), defaultNeighbors)
		case s.k == 0 && settings.Tangents != nil:
			return usagef("with tangent distance, -radius needs -k too")
		}
		out := output{path: *path, columns: []string{"query", "rank", "row", "distance"}}
		if *showFiles {
			if s.files = s.model.TrainingFiles(); s.files == nil {
				return usagef("-files needs a model that was trained on a folder")
			}
			out.columns = append(out.columns, "query_file", "row_file")
		}
		return out.writeRecords(c, func(w recordWriter) error {
			if len(args) == 1 {
				return s.trainingRows(ctx, w, c.meterBeside(out))
			}
			return f.stream(ctx, c, s.model, args[1], s.batchRows(), c.meterBeside(out), func(batch *dataset.Data) error {
				return s.queries(ctx, w, batch, rowFiles(batch, args[1]))
			})
		})
	}
}

// batchRows bounds the memory of a batch, even if a radius takes in every row.
func (s *search) batchRows() int {
	const mostNeighbors = 1 << 24
	longest := min(cmp.Or(int(s.k), math.MaxInt), s.model.TrainingRows())
	return min(batchRows(s.model.Width()), max(mostNeighbors/longest, 1))
}

func (s *search) queries(ctx context.Context, w recordWriter, batch *dataset.Data, files []string) (err error) {
	if s.k > 0 {
		s.lists, err = s.model.NeighborsBatch(ctx, s.lists, batch, int(s.k))
	} else {
		s.lists, err = s.model.WithinBatch(ctx, nil, batch, s.radius) // reused lists would each grow to their longest
	}
	if err != nil {
		return err
	}
	return s.write(ctx, w, files)
}

func (s *search) trainingRows(ctx context.Context, w recordWriter, bar *meter) (err error) {
	defer bar.clear()
	all := ints.Range(0, s.model.TrainingRows())
	for rows := range slices.Chunk(all, s.batchRows()) {
		if s.k > 0 {
			s.lists, err = s.model.NeighborsSelf(ctx, s.lists, rows, int(s.k))
		} else {
			s.lists, err = s.model.WithinSelf(ctx, nil, rows, s.radius)
		}
		if err != nil {
			return err
		}
		if err := s.write(ctx, w, s.files[min(s.done, len(s.files)):]); err != nil {
			return err
		}
		bar.update(progress{rows: int64(s.done), total: int64(len(all))})
	}
	return nil
}

// write writes the lists of a batch, whose queries came from the given files.
func (s *search) write(ctx context.Context, w recordWriter, files []string) error {
	for i, list := range s.lists {
		for rank, n := range list {
			if n.Distance > s.radius {
				break
			}
			w.Int(s.done, rank, n.ID)
			w.Float64(n.Distance)
			if s.files != nil {
				w.Text(files[i], s.files[n.ID])
			}
			if err := w.EndRow(); err != nil {
				return err
			}
		}
		if s.done++; ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return w.Flush()
}
