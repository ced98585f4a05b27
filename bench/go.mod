module github.com/pangolin-ml/pangolin/bench

go 1.24.0

require (
	github.com/pangolin-ml/pangolin v0.0.0
	gonum.org/v1/gonum v0.17.0
)

require golang.org/x/sys v0.1.0 // indirect

replace github.com/pangolin-ml/pangolin => ../
