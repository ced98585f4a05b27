package pangolin

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/pangolin-ml/pangolin/anomaly"
	"github.com/pangolin-ml/pangolin/io/dataset"
)

// Detection is the part of an [Evaluation] for a detector. A rate that no row bears on
// is nil, as all but the first are without labels.
type Detection struct {
	Threshold float64 `json:"threshold"`
	Unscored  int     `json:"unscored,omitempty"` // rows before the first window was full
	Flagged   int     `json:"flagged"`

	FlagRate       *float64 `json:"flag_rate,omitempty"`
	FalseAlarmRate *float64 `json:"false_alarm_rate,omitempty"` // the share of normal rows flagged
	Recall         *float64 `json:"recall,omitempty"`           // the share of anomalies flagged
	Precision      *float64 `json:"precision,omitempty"`        // the share of flags that were right
	// AUROC is the chance that an anomaly scores above a normal row, with a tie as a half.
	AUROC *float64 `json:"auroc,omitempty"`

	series            *anomaly.Stream
	normal, anomalous []float64 // the scores of labelled rows, in rising order
}

// detection measures the earlier rows and those of data together.
func (m *Model) detection(ctx context.Context, earlier Evaluation, data *dataset.Data) (*Detection, error) {
	d := Detection{Threshold: m.Detector().Threshold(), series: m.Detector().NewStream()}
	if earlier.Detection != nil && earlier.series != nil {
		d = *earlier.Detection
		d.series = d.series.Clone()
	}
	truth, err := Anomalies(data.Labels, earlier.NormalLabel)
	if err != nil {
		return nil, err
	}
	results := make([]anomaly.Result, data.X.Rows)
	if err := (&Stream{m, d.series}).ScoreBatch(ctx, results, data); err != nil {
		return nil, err
	}

	var normal, anomalous []float64
	for i, r := range results {
		if math.IsNaN(r.Score) {
			d.Unscored++
			continue
		}
		if r.Anomaly {
			d.Flagged++
		}
		if truth != nil && truth[i] {
			anomalous = append(anomalous, r.Score)
		} else if truth != nil {
			normal = append(normal, r.Score)
		}
	}
	d.normal, d.anomalous = merge(d.normal, normal), merge(d.anomalous, anomalous)

	flagged := func(scores []float64) float64 {
		return float64(len(scores) - sort.Search(len(scores), func(i int) bool { return scores[i] > d.Threshold }))
	}
	right, wrong := flagged(d.anomalous), flagged(d.normal)
	d.FlagRate = share(float64(d.Flagged), float64(earlier.Rows+len(results)-d.Unscored))
	d.FalseAlarmRate, d.Recall = share(wrong, float64(len(d.normal))), share(right, float64(len(d.anomalous)))
	d.Precision = share(right, right+wrong)
	d.AUROC = share(wins(d.anomalous, d.normal), float64(len(d.anomalous))*float64(len(d.normal)))
	return &d, nil
}

// Anomalies returns which labels mark anomalies, or nil if there are no labels. Unless
// normalLabel is "", all others do. Otherwise they must be 0 or 1, false or true, no or
// yes, or normal or anomaly.
func Anomalies(labels []string, normalLabel string) (anomalous []bool, err error) {
	for _, label := range labels {
		number, err := strconv.ParseFloat(label, 64)
		switch word := strings.ToLower(label); {
		case normalLabel != "":
			anomalous = append(anomalous, label != normalLabel)
		case err == nil && number == 0, word == "false", word == "no", word == "normal":
			anomalous = append(anomalous, false)
		case err == nil && number == 1, word == "true", word == "yes", word == "anomaly":
			anomalous = append(anomalous, true)
		default:
			return nil, fmt.Errorf("%w: %.40q is neither 0 nor 1", ErrLabel, label)
		}
	}
	return anomalous, nil
}

func share(part, whole float64) *float64 {
	if whole == 0 {
		return nil
	}
	part /= whole
	return &part
}

// merge returns the sorted values and some more, in order. It leaves the sorted ones as they are.
func merge(sorted, more []float64) []float64 {
	slices.Sort(more)
	all := make([]float64, 0, len(sorted)+len(more))
	for _, v := range more {
		i, _ := slices.BinarySearch(sorted, v)
		all, sorted = append(append(all, sorted[:i]...), v), sorted[i:]
	}
	return append(all, sorted...)
}

// wins counts the pairs in which a's value is the greater, and half of the ties. Both are sorted.
func wins(a, b []float64) (count float64) {
	below, notAbove := 0, 0
	for _, v := range a {
		for below < len(b) && b[below] < v {
			below++
		}
		for notAbove < len(b) && b[notAbove] <= v {
			notAbove++
		}
		count += (float64(below) + float64(notAbove)) / 2
	}
	return count
}
