package tangentdist

import (
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/modelfile"
)

// The kinds of failure, for errors.Is.
var (
	ErrConfig = check.ErrConfig // a setting or k is out of range
	ErrShape  = check.ErrShape  // the data has the wrong number of rows or columns
	ErrValue  = check.ErrValue  // a value, label or tangent cannot be used
)

// The ways in which loading fails, for errors.Is.
var (
	ErrDamaged = modelfile.ErrDamaged
	ErrNewer   = modelfile.ErrNewer
	ErrKind    = modelfile.ErrKind
)
