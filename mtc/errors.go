package mtc

import (
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/modelfile"
)

// Errors wrap one of these, and name the setting, row or column at fault. They are those of package ae.
var (
	ErrConfig   = check.ErrConfig
	ErrShape    = check.ErrShape
	ErrValue    = check.ErrValue
	ErrDiverged = check.ErrDiverged
	ErrDamaged  = modelfile.ErrDamaged
	ErrNewer    = modelfile.ErrNewer
	ErrKind     = modelfile.ErrKind
)
