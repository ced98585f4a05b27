// Package fuzz holds the fuzz targets, the seeded property tests, and the
// conformance suite that every kind of model passes. Plain go test runs the
// targets' seeds. To search for new faults, run make fuzz, or name one target:
//
//	go test ./fuzz -run '^$' -fuzz '^FuzzCSV$' -fuzztime 5m -fuzzminimizetime 100x
package fuzz
