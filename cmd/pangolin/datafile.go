package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"regexp"

	"github.com/pangolin-ml/pangolin/io/dataset"
)

// A dataFile is an open file, a folder, or standard input.
type dataFile struct {
	console *console
	name    string
	reader  *dataset.Reader
	close   func() error
	rows    int // read so far

	labelsName string // the file of -labels, if any
	labels     []string
}

func (f *dataFlags) open(ctx context.Context, c *console, path string, opts dataset.Options) (s *dataFile, err error) {
	s = &dataFile{console: c, name: "standard input", close: func() error { return nil }, labelsName: f.labels}
	if f.labels != "" {
		if f.options.Label != "" {
			return nil, usagef("give -label or -labels, not both")
		}
		if s.labels, err = await(ctx, func() ([]string, error) { return dataset.OpenLabels(f.labels) }); err != nil {
			return nil, err
		}
	}
	start := func() (*dataset.Reader, error) { return dataset.NewReader(c.stdin, opts) }
	if path != "-" {
		file, err := await(ctx, func() (*os.File, error) { return os.Open(path) }) // a named pipe waits for its writer
		if err != nil {
			return nil, err
		}
		s.name, s.close = path, file.Close
		start = func() (*dataset.Reader, error) { return dataset.NewReader(file, opts) }
		if info, err := file.Stat(); err == nil && info.IsDir() {
			start = func() (*dataset.Reader, error) { return dataset.NewFolderReader(os.DirFS(path), opts) }
		}
	}
	if s.reader, err = await(ctx, start); err != nil {
		s.close()
		return nil, s.blame(err)
	}
	return s, nil
}

// read returns the rows that next does, with their labels, and passes on what
// the reader skipped or assumed.
func (s *dataFile) read(ctx context.Context, next func() (*dataset.Data, error)) (*dataset.Data, error) {
	data, err := await(ctx, next)
	if err == io.EOF {
		s.tell(s.reader.Notes())
		return nil, err
	} else if err != nil {
		return nil, s.blame(err)
	}
	s.tell(data.Notes)
	first := s.rows
	if s.rows += data.X.Rows; s.labels == nil {
		return data, nil
	}
	if s.rows > len(s.labels) {
		return nil, fmt.Errorf("%s has %d labels, and %s has more rows", s.labelsName, len(s.labels), s.name)
	}
	data.Labels = s.labels[first:s.rows]
	return data, nil
}

func (s *dataFile) tell(notes []string) {
	for _, note := range notes {
		s.console.notef("%s: %s", s.name, withFlags(note))
	}
}

// checkEnd checks that the labels ended with the rows.
func (s *dataFile) checkEnd() error {
	if len(s.labels) > s.rows {
		return fmt.Errorf("%s has %d labels, and %s has %d rows", s.labelsName, len(s.labels), s.name, s.rows)
	}
	return nil
}

func (s *dataFile) blame(err error) error { return readError{s.name, err} }

// A readError is a fault in a named data file.
type readError struct {
	name string
	err  error
}

func (e readError) Error() string { return e.name + ": " + withFlags(e.err.Error()) }
func (e readError) Unwrap() error { return e.err }

// withFlags restates package dataset's "the drop or label option" as "the -drop or -label option".
func withFlags(text string) string {
	const name = `\b(label|drop|carry|shape|array|fill|separator|decimal|header|skip|units)\b`
	return regexp.MustCompile(`the (`+name+`(, | or )?)+ option`).ReplaceAllStringFunc(text, func(phrase string) string {
		return regexp.MustCompile(name).ReplaceAllString(phrase, "-$1")
	})
}

// canReadTwice reports whether path is no stream. One that is not there passes,
// so that opening it can say so.
func canReadTwice(path string) bool {
	info, err := os.Stat(path)
	return path != "-" && (err != nil || info.Mode().IsRegular() || info.IsDir())
}

// await returns what read does, or gives up on it when ctx ends. A read from a
// pipe cannot be cancelled, but the process is about to exit.
func await[T any](ctx context.Context, read func() (T, error)) (T, error) {
	var result T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		var zero T
		return zero, ctx.Err()
	}
}
