package pangolin

import (
	"context"
	"fmt"
	"math"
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

	series  *anomaly.Stream
	ranking ranking // of the labelled rows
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
	d.ranking = d.ranking.with(normal, anomalous)

	r := d.ranking
	right, wrong := r.anomalous.above(d.Threshold), r.normal.above(d.Threshold)
	d.FlagRate = share(float64(d.Flagged), float64(earlier.Rows+len(results)-d.Unscored))
	d.FalseAlarmRate, d.Recall = share(wrong, r.normal.size()), share(right, r.anomalous.size())
	d.Precision = share(right, right+wrong)
	d.AUROC = share(r.wins, r.anomalous.size()*r.normal.size())
	return &d, nil
}

// Anomalies returns which labels mark anomalies, or nil if there are no labels. Unless
// normalLabel is "", all others do. Otherwise they must be 0 or 1, false or true, no or
// yes, or normal or anomaly.
func Anomalies(labels []string, normalLabel string) (anomalous []bool, err error) {
	// A file's 0.0 is read as "0", so a number matches in any spelling.
	normalNumber, errNormal := strconv.ParseFloat(normalLabel, 64)
	for _, label := range labels {
		number, err := strconv.ParseFloat(label, 64)
		switch word := strings.ToLower(label); {
		case normalLabel != "":
			anomalous = append(anomalous, label != normalLabel && !(err == nil && errNormal == nil && number == normalNumber))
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
