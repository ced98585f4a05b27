package anomaly

import (
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/modelfile"
)

// The kinds of failure, for errors.Is.
var (
	ErrConfig = check.ErrConfig // a setting is out of range
	ErrShape  = check.ErrShape  // the data has the wrong number of rows or columns
	ErrValue  = check.ErrValue  // a value is not finite

	ErrDamaged = modelfile.ErrDamaged // a file is cut short, altered, or no model at all
	ErrNewer   = modelfile.ErrNewer   // a later version wrote it
	ErrKind    = modelfile.ErrKind    // it holds another kind of model
)
