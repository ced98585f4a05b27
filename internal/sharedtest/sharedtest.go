// Package sharedtest finds the data sets that tests use but that are too
// large to keep in the repository.
package sharedtest

import (
	"os"
	"path/filepath"
	"testing"
)

// Path resolves the slash-separated path rel against the directory that
// PANGOLIN_DATA names. It skips the test if the variable is unset, and fails
// it if the file is absent, so that a wrong setting cannot pass for success.
func Path(tb testing.TB, rel string) string {
	tb.Helper()
	root := os.Getenv("PANGOLIN_DATA")
	if root == "" {
		tb.Skipf("needs %s: set PANGOLIN_DATA to the directory of data sets", rel)
	}
	path := filepath.Join(root, filepath.FromSlash(rel))
	if _, err := os.Stat(path); err != nil {
		tb.Fatalf("PANGOLIN_DATA is set, but: %v", err)
	}
	return path
}
