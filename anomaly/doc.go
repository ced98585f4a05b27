// Package anomaly learns what normal rows look like, and says of each new row how
// strange it is, whether that passes a threshold, and which columns are to blame.
//
// [Fit] needs no settings. A [Detector] holds its own scaling, so rows go in, and
// expected values come out, in the data's own units. [Load] also reads the file that
// "pangolin train detector" writes, and links far less than package pangolin does,
// which suits a program that only scores.
//
// The threshold is a quantile of the scores of training rows, each scored by a model
// that did not hold it. Those scores are kept, so [Detector.WithFalseAlarmRate]
// moves the threshold without fitting again.
//
// Unless it rests on a [Measure], a detector's scores, flags and percentiles have the same
// bits on every CPU. Blame can differ where training rows tie for nearest.
package anomaly
