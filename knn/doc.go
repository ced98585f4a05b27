// Package knn finds nearest neighbours exactly, and classifies by their votes.
//
// Every search returns what a scan in float64 would: rows in order of distance,
// and rows at equal distances in order of id. The result has the same bits on
// every CPU, with any number of workers, alone or in a batch. An [Index] gets
// its speed from cheap lower bounds on the distance, which show that most rows
// need no look; the rest are measured from their differences, in float64.
//
// A search overwrites its destination and returns it, grown if it was too
// small. The destination may be nil. Given back its last result, a search for
// one query allocates nothing.
package knn

import "github.com/pangolin-ml/pangolin/internal/check"

// The kinds of failure, for errors.Is.
var (
	ErrConfig = check.ErrConfig // a setting, k or radius is out of range
	ErrShape  = check.ErrShape  // the data has the wrong number of rows or columns
	ErrValue  = check.ErrValue  // a value, label or id cannot be used
)
