package main

// What "train KIND -h" says of each family, in place of the list of kinds.

const aboutEncoders = `
An auto-encoder learns to rebuild each row from a code. The kind chooses only the
defaults: any kind takes any of these flags, and a weight of 0 removes its term.
  ae     plain, with a narrow code   -hidden
  dae    denoising                   -noise, -noise-level
  cae    contractive                 -contraction
  caeh   contractive and smooth      the same, and -smoothness, -smoothness-noise
  mae    manifold                    -dim, -rank, -isometry, -orientation, -code-noise
The model serves encode, reconstruct, tangents, sample, eval and plot.

  pangolin train dae table.csv -drop id -o dae.model
  pangolin train mae table.csv -drop id -dim 2 -o mae.model
  pangolin train cae images.idx.gz -hidden 1000,500 -epochs 10 -o cae.model`

const aboutKNN = `
The model keeps the rows for neighbors to search. With labels it serves classify and
eval too. -tangents forgives small changes to a row, and is needed for -dim, -sides,
-shortlist and -slide-penalty. Its source image takes -blur, -slope-blur and -edges;
pca takes -pca-neighbors; and a model's file takes -tangent-step.

  pangolin train knn table.csv -label class -o knn.model
  pangolin train knn photos/ -shape 32x32x3 -tangents image -edges repeat -o knn.model`

const aboutDensities = `
A density is a sum of Gaussians:
  parzen     a round one on each row; the quickest to fit
  mparzen    one on each row, stretched along -dim directions of its -k neighbours
  nlparzen   the same, with shapes that a network predicts; for few rows near a surface
  gmm        a few, and no rows are kept; for many rows
The model serves density, sample, eval and plot. With labels each class gets a density,
and it serves classify too. Each shape that is tried costs a fit, so giving -k and -dim
saves time.

  pangolin train mparzen table.csv -drop id -o density.model
  pangolin train gmm table.csv -label class -components 4 -o bayes.model`

const aboutEnergy = `
A network learns minus the log-density, plus a constant that is unknown. The method
manifold suits rows near a surface of -dim dimensions, and score-matching rows that
fill their space. Labels are ignored. The model serves density, reconstruct, tangents,
sample, eval and plot.

  pangolin train energy table.csv -drop id -o energy.model`

const aboutMTC = `
The Manifold Tangent Classifier is a network that keeps its answer as a row slides
along the data's surface. Every row of DATA needs a label, from -label, -labels or its
subfolder. Rows without one go in -unlabeled. To resume a run that was stopped, give
the same command again. The model serves classify, encode, eval and plot.

  pangolin train mtc few.csv -label class -unlabeled many.csv -o mtc.model
  pangolin train mtc images.idx.gz -labels labels.idx.gz -o mtc.model`

const aboutDetector = `
A detector learns from rows that are nearly all normal, and needs no labels. By default
a row's score is its distance to the patch of surface that its -k nearest rows span;
with -on knn, its mean distance to them. The model serves score, eval and plot.

  pangolin train detector normal.csv -drop id,time -o detector.model
  pangolin train detector series.csv -drop time -window 4 -o detector.model
  pangolin train detector normal.csv -drop id,time -on gmm -components 4 -o detector.model`

const aboutUnset = `

Settings that are left unset are chosen from the data, and it prints those that it used.`
