package main

import (
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
)

const aboutData = `DATA is a CSV, TSV, NPY, NPZ, IDX or fvecs file, gzipped or not; a PNG or JPEG file;
a folder of those, with a subfolder for each class; or - for standard input.
`

func overview() string {
	var b strings.Builder
	b.WriteString("Pangolin learns the surface that data lies near.\n\nUsage: pangolin COMMAND [ARGUMENTS] [FLAGS]\n\n")
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, cmd := range commands {
		fmt.Fprintf(w, "  %s %s\t%s\n", cmd.name, cmd.args, cmd.summary)
	}
	w.Flush()
	b.WriteString("\n" + aboutData + "\"pangolin help COMMAND\" describes a command and its flags.\n")
	return b.String()
}

func (cmd command) synopsis() string {
	return strings.Join(strings.Fields("Usage: pangolin "+cmd.name+" "+cmd.args+" [FLAGS]"), " ")
}

// help describes the command, given its flags and the arguments that came before -h.
func (cmd command) help(w io.Writer, flags *flag.FlagSet, args []string) {
	fmt.Fprintf(w, "%s\n\n%s\n%s\n", cmd.synopsis(), cmd.summary, cmd.details)

	own, reading := newFlagSet(), newFlagSet()
	if strings.Contains(cmd.args, "DATA") {
		new(dataFlags).define(reading)
	}
	hasSettings := false
	flags.VisitAll(func(f *flag.Flag) {
		if _, ok := f.Value.(heldSetting); ok {
			hasSettings = true
		} else if reading.Lookup(f.Name) == nil {
			own.Var(f.Value, f.Name, f.Usage)
			own.Lookup(f.Name).DefValue = f.DefValue
		}
	})
	listFlags(w, "Flags:", own)
	for _, f := range families {
		if hasSettings && (len(args) == 0 || f.includes(args[0])) {
			settings, _ := f.flagSet()
			listFlags(w, fmt.Sprintf("Flags for %s (those with no default are chosen from the data):", strings.Join(f.kinds, ", ")), settings)
		}
	}
	listFlags(w, aboutData+"Flags for reading it:", reading)
}

// listFlags writes a line for each flag, under a heading if there are any.
func listFlags(w io.Writer, heading string, flags *flag.FlagSet) {
	flags.VisitAll(func(f *flag.Flag) {
		if heading != "" {
			fmt.Fprintf(w, "\n%s\n", heading)
			heading = ""
		}
		operand, usage := flag.UnquoteUsage(f)
		if isSet(f.DefValue) {
			usage += " (default " + f.DefValue + ")"
		}
		fmt.Fprintf(w, "  %-28s %s\n", "-"+f.Name+" "+operand, usage)
	})
}

// isSet reports whether a flag's value, as text, is more than a zero value.
func isSet(value string) bool {
	return !slices.Contains([]string{"", "0", "0x0x0", "false", "auto"}, value)
}

// What help says of each command, below its summary.
const (
	demoDetails = `
It needs no files. It saves its two models too, for trying the other commands.`

	trainDetails = `
KIND is one of:
  ae         a plain auto-encoder
  dae        a denoising auto-encoder
  cae        a contractive auto-encoder
  caeh       a contractive one whose Jacobian is smooth too (CAE+H)
  mae        a manifold auto-encoder, whose Jacobian keeps -dim directions
  knn        nearest neighbours: a search and, with labels, a classifier
  parzen     a density with a round Gaussian on each row
  mparzen    Manifold Parzen, whose Gaussians lie flat along each row's neighbours
  nlparzen   non-local Manifold Parzen, in which a network predicts their shapes
  gmm        a mixture of a few Gaussians
  energy     a network that gives a density up to an unknown factor
  mtc        the Manifold Tangent Classifier, which also learns from -unlabeled rows
  detector   an anomaly detector, from rows that are nearly all normal

With labels, parzen, mparzen, nlparzen and gmm are Bayes classifiers too.

It prints the settings that it used. "pangolin train KIND -h" lists only that kind's.

  pangolin train detector normal.csv -drop id,time -o detector.model
  pangolin train cae images.idx.gz -hidden 1000,500 -o cae.model
  pangolin train knn table.csv -label class -o knn.model
  pangolin train mtc few.csv -label class -unlabeled many.csv -o mtc.model
  pangolin train mparzen table.csv -drop id -o density.model
  pangolin train knn photos/ -shape 32x32x3 -tangents image -edges repeat -o knn.model`

	encodeDetails = `
MODEL is an auto-encoder or mtc. The columns are h0, h1 and so on.

  pangolin encode cae.model table.csv -o codes.npy`

	reconstructDetails = `
MODEL is an auto-encoder or an energy. The result has the input's columns and units.

  pangolin reconstruct cae.model images.npy -o clean.png`

	tangentsDetails = `
MODEL is an auto-encoder, an energy, or knn with -tangents. For n rows of D columns,
the result is n×K×D orthonormal directions in the input's units, and -values is n×K.
As CSV, each direction is a line that starts with its row and its number.

  pangolin tangents mae.model table.csv -dim 2 -o T.npy -values S.npy`

	sampleDetails = `
MODEL is a density, an auto-encoder or an energy. A density's rows are exact draws.
Each of the others' ends a short walk: along the tangents, or Langevin's.

  pangolin sample cae.model -n 100 -o samples.png`

	neighborsDetails = `
MODEL is knn. The columns are query,rank,row,distance: the number of a row of DATA,
the neighbour's place from the nearest, and its number among the training rows,
all from 0. Distances are between rows as the model scales them. Without DATA,
the queries are the training rows, and none is its own neighbour.

  pangolin neighbors knn.model queries.csv -k 5
  pangolin neighbors knn.model -radius 0      # finds repeated rows`

	densityDetails = `
MODEL is parzen, mparzen, nlparzen or gmm. The column is log_density: the natural
logarithm of the density in the input's units, whatever the scaling. That of a
classifier is of all its classes together.

If MODEL is an energy, the column is energy: minus the log-density, plus a constant
that is unknown. Lower is more likely, and two models' values cannot be compared.

  pangolin density density.model new.csv`

	classifyDetails = `
MODEL is mtc, knn or a density, trained with labels. The columns are label,probability.

  pangolin classify knn.model new.csv -o labels.csv`

	scoreDetails = `
MODEL is a detector. The columns are:
  score        higher is stranger
  anomaly      1 if the score is above the threshold, and otherwise 0
  percentile   the share of normal rows that score lower, from 0 to 100
and then those of -carry, and for each blamed column, the worst first:
  blame1       its name, or else its number from 0 among those that the model kept
  value1       what it holds
  expected1    what normal rows hold there, when they are like this one elsewhere
  share1       how much of the row's strangeness goes with it, from 0 to 1
  lag1         with a -window, how many rows ago it was most wrong

Rows before the first full window score NaN. With - as DATA, each line is answered
as it arrives.

  pangolin score detector.model new.csv -carry id,time
  tail -n +1 -f sensors.csv | pangolin score detector.model - -false-alarms 0.1%`

	evalDetails = `
An auto-encoder gives its mean squared error, in the input's units and scaled.
A density gives its mean log-density, and an energy its mean energy and the
squared error of its denoising. A classifier gives its errors, and for each class
its rows, its errors and how often it was predicted. A detector gives the rows that
it flags and, with labels, its AUROC, false-alarm rate, recall and precision.
The labels come from the column that held them in training, from a folder's
subfolders, or from -label or -labels.

  pangolin eval knn.model test.csv`

	plotDetails = `
WHAT is one of:
  filters           the first layer's weights
  reconstructions   rows of DATA with their reconstructions
  embedding         the codes of DATA in two dimensions, coloured by any labels
  tangents          the tangents at rows of DATA
  spectrum          the Jacobian's singular values, or an energy's curvatures, at rows of DATA
  samples           new rows; for a table, over DATA if it is given
  density           a density or an energy, about the rows of DATA or its own samples
  scores            a detector's scores of DATA against its threshold, coloured by any labels
  loss              the course of training

  pangolin plot tangents cae.model images.idx.gz -compare pca -o tangents.png
  pangolin plot spectrum mae.model table.csv -compare cae.model -o spectrum.svg
  pangolin plot density parzen.model table.csv -compare mparzen.model -o density.png`

	infoDetails = `
A model's settings are listed under the names of their flags. Without MODEL it
gives the version and the kernels that this CPU runs.`
)
