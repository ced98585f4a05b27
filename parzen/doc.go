// Package parzen estimates densities as sums of Gaussians, and classifies by Bayes' rule.
//
// Four estimators make the same kind of [Model]. [Parzen] puts a round Gaussian on each
// row, [Manifold] flattens each along the row's neighbours, [NonLocal] has a network
// predict each one's shape, and [Mixture] fits a few by expectation-maximisation.
//
// A log-density is natural, and within 1e-3 + 1e-5·|value| of what float64 gives for the
// model's Gaussians. It is finite however far the query lies. On one kernel tier it has the
// same bits alone or in a batch, with any number of workers.
package parzen

import (
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/modelfile"
)

// The kinds of failure, for errors.Is.
var (
	ErrConfig   = check.ErrConfig   // a setting is out of range, or does not apply
	ErrShape    = check.ErrShape    // the data or a destination has the wrong size
	ErrValue    = check.ErrValue    // a value, weight or label cannot be used
	ErrDiverged = check.ErrDiverged // the network's loss stopped being finite

	ErrDamaged = modelfile.ErrDamaged // a file is cut short, altered, or no model at all
	ErrNewer   = modelfile.ErrNewer   // a later version wrote the file
	ErrKind    = modelfile.ErrKind    // the model is of another kind than the call needs
)
