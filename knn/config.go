package knn

import (
	"cmp"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/enum"
)

// Config holds an index's settings. The zero value suits most uses.
type Config struct {
	Metric   Metric   `json:"metric"`
	Strategy Strategy `json:"strategy"`
	// Borrow makes Fit refer to the caller's rows, which must then never
	// change, and not copy them.
	Borrow bool `json:"-"`
	// Workers caps the threads of building and of a batch; 0 means GOMAXPROCS.
	Workers int `json:"-"`
	// Progress, if set, hears how many of a batch's queries are done. It is
	// called on the goroutine that started the batch.
	Progress func(done, total int) `json:"-"`
}

func (c Config) check() error {
	if c.Workers < 0 {
		return check.BadConfig("Workers is %d", c.Workers)
	}
	return cmp.Or(metrics.Check(c.Metric), strategies.Check(c.Strategy))
}

// A Metric is a measure of distance.
type Metric int

const (
	// Euclidean is ‖x − q‖.
	Euclidean Metric = iota
	// Cosine is 1 − x·q/(‖x‖‖q‖), from 0 to 2. It refuses rows of zeros.
	Cosine
)

var metrics = enum.Names[Metric]{Setting: "metric", Values: []string{"euclidean", "cosine"}}

func (m Metric) String() string { return metrics.String(m) }

// MarshalText returns the metric's name.
func (m Metric) MarshalText() ([]byte, error) { return metrics.Marshal(m) }

// UnmarshalText sets the metric by name.
func (m *Metric) UnmarshalText(text []byte) error { return metrics.Unmarshal(m, text) }

// A Strategy is a way to rule rows out. It changes speed and memory, never the answer.
type Strategy int

const (
	// Auto chooses by trials on the rows.
	Auto Strategy = iota
	// Scan measures every row.
	Scan
	// Tree bounds whole boxes of rows. It suits few dimensions.
	Tree
	// Filter bounds each row by a copy rounded to int8.
	Filter
)

var strategies = enum.Names[Strategy]{Setting: "strategy", Values: []string{"auto", "scan", "tree", "filter"}}

func (s Strategy) String() string { return strategies.String(s) }

// MarshalText returns the strategy's name.
func (s Strategy) MarshalText() ([]byte, error) { return strategies.Marshal(s) }

// UnmarshalText sets the strategy by name.
func (s *Strategy) UnmarshalText(text []byte) error { return strategies.Unmarshal(s, text) }
