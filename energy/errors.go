package energy

import (
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/modelfile"
)

// Errors wrap one of these, and name the setting, row or column at fault.
var (
	// ErrConfig reports a setting that is out of range or contradicts another.
	ErrConfig = check.ErrConfig
	// ErrShape reports data or a destination of the wrong size.
	ErrShape = check.ErrShape
	// ErrValue reports a NaN, an infinity, or a row whose result overflows.
	ErrValue = check.ErrValue
	// ErrDiverged reports training that made the model worse or not finite.
	ErrDiverged = check.ErrDiverged

	// ErrDamaged reports a file that is cut short, altered, or no model at all.
	ErrDamaged = modelfile.ErrDamaged
	// ErrNewer reports a file that a later version wrote.
	ErrNewer = modelfile.ErrNewer
	// ErrKind reports a sound file that holds another kind of model.
	ErrKind = modelfile.ErrKind
)
