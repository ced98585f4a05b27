package main

import (
	"errors"
	"strings"
	"testing"

	"github.com/pangolin-ml/pangolin/anomaly"
)

func TestWatch(t *testing.T) {
	var out strings.Builder
	err := watch(&out, strings.NewReader("1500 45 3.83 9.3 51.2\n1500 45 3.83 12 51.2\n1500 45\n"))
	const want = "0.0332 ok\n0.4103 anomaly: current is 12, and should be about 9.28\n" // on every CPU
	if out.String() != want || !errors.Is(err, anomaly.ErrShape) {
		t.Errorf("got %q and %v, want %q and an error for the short line", out.String(), err, want)
	}
}
