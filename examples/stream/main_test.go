package main

import "testing"

func TestTheLatestSnapshotFollowsTheDrift(t *testing.T) {
	if stale, fresh, err := run(); err != nil || fresh > 0.05 || stale < 0.5 {
		t.Errorf("errors of %v for the first snapshot and %v for the latest; %v", stale, fresh, err)
	}
}
