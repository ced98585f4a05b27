// Package fuzz holds the fuzz targets, one file for each format. Plain go test
// runs their seeds; to search for new faults, name one:
//
//	go test ./fuzz -run '^$' -fuzz '^FuzzCSV$' -fuzztime 5m
package fuzz
