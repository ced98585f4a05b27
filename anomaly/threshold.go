package anomaly

import "slices"

// normalScores are those of normal rows under models that did not hold them, in rising order.
type normalScores []float64

// threshold returns the score that a new normal row passes with a chance of at most
// rate. Such a row is as likely to fall in any of the n+1 gaps between the scores, so
// it passes the m-th greatest with a chance of m/(n+1).
func (s normalScores) threshold(rate float64) float64 {
	n := len(s)
	return s[n-min(max(int(rate*float64(n+1)), 1), n)]
}

// percentile returns the share of the scores that are lower than the given one, from 0 to 100.
func (s normalScores) percentile(score float64) float64 {
	lower, _ := slices.BinarySearch(s, score)
	return 100 * float64(lower) / float64(len(s))
}
