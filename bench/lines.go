package main

// A line is one row of the table.
type line struct {
	name    string
	avx2    bool // whether to run with AVX-512 switched off
	measure func(run) (row, error)
}

// lines lists what is measured and the target for each. Every round size is
// followed by a nearby one that is no multiple of any tile.
func lines() []line {
	var all []line

	// The three products of a training step, and then a large square one.
	training := []product{
		{"nt", 128, 784, 1000}, {"nt", 125, 781, 997},
		{"nn", 128, 1000, 784}, {"nn", 125, 997, 781},
		{"tn", 1000, 128, 784}, {"tn", 997, 125, 781},
	}
	square := []product{{"nn", 1024, 1024, 1024}, {"nn", 1021, 1019, 1031}}
	for _, p := range training {
		all = append(all, p.line(1.2))
	}
	for _, p := range square {
		all = append(all, p.line(1))
	}
	for _, p := range append(training, square...) {
		all = append(all, p.avx2Line())
	}
	return all
}
