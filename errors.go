package pangolin

import (
	"errors"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/modelfile"
	"github.com/pangolin-ml/pangolin/io/dataset"
)

// Errors wrap one of these, for use with [errors.Is].
var (
	// ErrConfig reports a setting that is invalid, or does not suit the data.
	ErrConfig = check.ErrConfig
	// ErrShape reports data or a destination of the wrong size.
	ErrShape = check.ErrShape
	// ErrValue reports a NaN, an infinity, or a value too large to work with.
	ErrValue = check.ErrValue
	// ErrColumn reports data that lacks one of the model's columns.
	ErrColumn = dataset.ErrColumn
	// ErrLabel reports a label that does not say whether its row is an anomaly.
	ErrLabel = errors.New("unclear label")
	// ErrDiverged reports training whose loss ran away.
	ErrDiverged = check.ErrDiverged

	// ErrDamaged reports a file that is cut short, altered, or no model at all.
	ErrDamaged = modelfile.ErrDamaged
	// ErrNewer reports a file that a later version wrote.
	ErrNewer = modelfile.ErrNewer
	// ErrKind reports a query that this kind of model cannot answer, or a sound
	// file that holds something other than a [Model].
	ErrKind = modelfile.ErrKind
)
