package ae

import "github.com/pangolin-ml/pangolin/internal/check"

// Errors wrap one of these, and name the setting, row or column at fault.
var (
	// ErrConfig reports a setting that is out of range or contradicts another.
	ErrConfig = check.ErrConfig
	// ErrShape reports data or a destination of the wrong size.
	ErrShape = check.ErrShape
	// ErrValue reports a NaN, an infinity, or a value that the loss cannot take.
	ErrValue = check.ErrValue
	// ErrDiverged reports training that made the model worse or not finite.
	ErrDiverged = check.ErrDiverged
)
