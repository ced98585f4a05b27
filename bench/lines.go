package main

import "slices"

// A line is one row of the table.
type line struct {
	name    string
	avx2    bool // whether to run with AVX-512 switched off
	measure func(run) (row, error)
}

// lines lists what is measured, with the target for each. Every round size is
// followed by a nearby one that is no multiple of any tile.
func lines() []line {
	return slices.Concat(trainingLines(), queryLines(), neighbourLines(), densityLines(), energyLines(), productLines(), []line{
		tangentSearch(100, neighbourCount, 5),
		tangentMemory(700),
		trainingMemory(350),
		tangentsMemory(512, 4096, 1.25),
	})
}

func trainingLines() (all []line) {
	for _, objective := range []string{"cae", "dae", "caeh", "mae"} {
		for _, l := range []layer{{784, 1000, 128}, {781, 997, 125}} {
			all = append(all, training(objective, l, mnist, 2), training(objective, l, dense, 2))
		}
	}
	return append(all,
		training("cae", layer{32, 16, 64}, dense, 15),
		training("cae", layer{33, 17, 61}, dense, 15))
}

func queryLines() []line {
	return []line{
		oneRow("reconstruct", 32, 16, dense, 10),
		oneRow("reconstruct", 33, 17, dense, 10),
		oneRow("encode", 784, 1000, mnist, 1.2),
		oneRow("encode", 784, 1000, dense, 1.2),
		oneRow("encode", 781, 997, mnist, 1.2),
		oneRow("encode", 781, 997, dense, 1.2),
		tangents(784, 1000, 1000, 15, 2),
		tangents(781, 997, 991, 15, 2),
	}
}

func productLines() (all []line) {
	ofTraining := []product{
		{"nt", 128, 784, 1000}, {"nt", 125, 781, 997},
		{"nn", 128, 1000, 784}, {"nn", 125, 997, 781},
		{"tn", 1000, 128, 784}, {"tn", 997, 125, 781},
	}
	square := []product{{"nn", 1024, 1024, 1024}, {"nn", 1021, 1019, 1031}}
	for _, p := range ofTraining {
		all = append(all, p.line(1.2))
	}
	for _, p := range square {
		all = append(all, p.line(1))
	}
	for _, p := range slices.Concat(ofTraining, square) {
		all = append(all, p.avx2Line(1))
	}
	return all
}
