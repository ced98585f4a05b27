package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/pangolin-ml/pangolin/io/dataset"
)

func commandLines() []line {
	const (
		autoEncoder = "train cae rows.npy -shape 28x28 -scale none -hidden 1000 -weights tied -activation sigmoid -code sigmoid -output sigmoid -epochs 1 -o model"
		window      = "train parzen rows.npy -scale none -sigma 0.2 -o model"
	)
	return []line{
		command(autoEncoder, "encode", 1),
		command(autoEncoder, "encode", 10_000),
		command(autoEncoder, "reconstruct", 16),
		command(autoEncoder, "reconstruct", 10_000),
		command(window, "density", 1),
		command(window, "density", 4_000),
		commandAlone("train-cae", "", autoEncoder),
		commandAlone("tangents", autoEncoder, "tangents model queries.npy -dim 15 -o ours.npy"),
		commandAlone("sample", autoEncoder, "sample model -n 1000 -o ours.npy"),
		commandAlone("eval", autoEncoder, "eval model rows.npy"),
		commandAlone("plot", autoEncoder, "plot reconstructions model queries.npy -o ours.png"),
		commandAlone("classify", "train knn rows.npy -labels labels.txt -o model", "classify model queries.npy -o ours.csv"),
	}
}

const commandRows = 10_000

// prepareCommand saves MNIST's rows, labels and queries, and runs some commands on them.
func (r run) prepareCommand(queries int, commands ...string) error {
	x, q, err := mnistCorpus(commandRows, 784, queries).load()
	if err != nil {
		return err
	}
	labels, err := digitsOf(commandRows)
	text := strings.ReplaceAll(strings.Trim(fmt.Sprint(labels), "[]"), " ", "\n")
	err = cmp.Or(err, r.saveRows("rows.npy", x), r.saveRows("queries.npy", q), os.WriteFile(r.path("labels.txt"), []byte(text), 0o600))
	for _, c := range commands {
		if err == nil && c != "" {
			err = r.pangolin(strings.Fields(c)...)
		}
	}
	return err
}

// command times a whole process, from NPY file to NPY file, beside a script that reads the same model.
func command(training, query string, queries int) line {
	return line{name: fmt.Sprintf("command/%s/batch%d/%s", query, queries, mnist), measure: func(r run) (row, error) {
		asking := query + " model queries.npy -o ours.npy"
		if err := r.prepareCommand(queries, training, asking); err != nil {
			return row{}, err
		}
		answers, err := dataset.Open(r.path("ours.npy"), dataset.Options{})
		if err != nil {
			return row{}, err
		}
		return r.hold(contest{
			ours:   func() error { return r.pangolin(strings.Fields(asking)...) },
			peer:   script{module: "command", args: args{"arguments": []string{query, r.path("model"), r.path("queries.npy"), r.path("theirs.npy")}}},
			unit:   milliseconds,
			target: 1,
			check:  checksum(answers.X), tolerance: 1e-3,
		})
	}}
}

// commandAlone times a process whose work has a peer on another line, or none.
func commandAlone(name, training, timed string) line {
	const queries = 256
	return line{name: fmt.Sprintf("command/%s/%s", name, mnist), measure: func(r run) (row, error) {
		if err := r.prepareCommand(queries, training, timed); err != nil {
			return row{}, err
		}
		ours := repeating(func() error { return r.pangolin(strings.Fields(timed)...) })
		if err := (schedule{rounds: leastRounds}).time(field{ours: ours}); err != nil {
			return row{}, err
		}
		return row{ours: milliseconds(ours.median()), notes: []string{fmt.Sprintf("`%s`, with %d rows and %d queries", timed, commandRows, queries)}}, nil
	}}
}
