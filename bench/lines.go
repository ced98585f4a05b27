package main

// A line is one row of the table.
type line struct {
	name     string
	platform platform
	measure  func(run) (row, error)
}

// A section is one table of the page, which marks its place by the title.
type section struct {
	title string
	lines []line
}

// sections lists what is measured. Round sizes have a neighbour that is no multiple of any tile.
func sections() []section {
	return []section{
		{"Training", trainingLines()},
		{"Auto-encoder queries", queryLines()},
		{"Classifier", classifierLines()},
		{"Neighbours", neighbourLines()},
		{"Tangent distance", tangentLines()},
		{"Densities", densityLines()},
		{"Energies", energyLines()},
		{"Anomaly detector", detectorLines()},
		{"Products", productLines()},
		{"Start-up", startUpLines()},
		{"Beside Go libraries", goPeerLines()},
		{"The command", commandLines()},
		{"Ten times the rows", scaleLines()},
		{"Reading files", fileLines()},
		{"Memory", memoryLines()},
		{"As a guest", guestLines()},
	}
}

func lines() (all []line) {
	for _, s := range sections() {
		all = append(all, s.lines...)
	}
	return all
}
