package main

import "testing"

func TestEverySensorGetsCleaner(t *testing.T) {
	rms, err := run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for j, s := range sensors {
		if !(rms[j] < 0.9*s.noise) {
			t.Errorf("%s has an error of %.2g, from noise of %g", s.name, rms[j], s.noise)
		}
	}
}
