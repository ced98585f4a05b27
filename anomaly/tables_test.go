package anomaly

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/pangolin-ml/pangolin/internal/pick"
	"github.com/pangolin-ml/pangolin/internal/sharedtest"
	"github.com/pangolin-ml/pangolin/io/dataset"
)

// The figures that this logs are those of docs/anomalies.md.
func TestTenRealTables(t *testing.T) {
	skipIfShort(t)
	paths, err := filepath.Glob(filepath.Join(sharedtest.Path(t, "anomaly"), "*.train.npz"))
	if err != nil || len(paths) != 10 {
		t.Fatalf("found %v, %v", paths, err)
	}
	var meanAUROC, meanAlarms, meanBlame float64
	for _, path := range paths {
		train, err := dataset.Open(path, dataset.Options{})
		must(t, err)
		test, err := dataset.Open(strings.Replace(path, ".train.", ".test.", 1), dataset.Options{Label: "y", Origin: train.Origin})
		must(t, err)
		var normal, anomalous []int
		for i, label := range test.Labels {
			if label == "0" {
				normal = append(normal, i)
			} else {
				anomalous = append(anomalous, i)
			}
		}
		d, unseen := fit(t, train.X, Config{}), pick.Rows(test.X, normal)
		results, auroc := scoreAll(t, d, test.X, 0), 0.0
		for _, a := range anomalous {
			for _, n := range normal {
				if results[a].Score > results[n].Score {
					auroc++
				} else if results[a].Score == results[n].Score {
					auroc += 0.5
				}
			}
		}
		auroc /= float64(len(anomalous) * len(normal))
		alarms := flagRate(t, d, unseen)
		blame, _ := injectFaults(t, train.X, unseen.Slice(0, min(unseen.Rows, 500)), 4)
		t.Logf("%-22s AUROC %6.2f  false alarms %.2f%%  blame %.1f%%", filepath.Base(path), 100*auroc, 100*alarms, 100*blame)
		meanAUROC, meanAlarms, meanBlame = meanAUROC+auroc/10, meanAlarms+alarms/10, meanBlame+blame/10
	}
	t.Logf("%-22s AUROC %6.2f  false alarms %.2f%%  blame %.1f%%", "mean", 100*meanAUROC, 100*meanAlarms, 100*meanBlame)
	const nearestNeighbours = 0.9198 // scikit-learn's, in peers.csv
	if meanAUROC < nearestNeighbours || meanAlarms < 0.005 || meanAlarms > 0.02 || meanBlame < 0.9 {
		t.Error("the means fall short")
	}
}
