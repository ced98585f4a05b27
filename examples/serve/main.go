// Serve answers HTTP requests with a detector's verdicts. All requests share one
// detector, with no lock.
//
//	go run ./examples/serve examples/embed/pump.safetensors
//	curl localhost:8080/score -d '{"rpm":1500,"flow":45,"pressure":3.83,"current":12,"temperature":51.2}'
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http"
	"time"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/anomaly"
)

type verdict struct {
	Score      float64 `json:"score"`
	Anomaly    bool    `json:"anomaly"`
	Percentile float64 `json:"percentile"`
	Blame      string  `json:"blame"`
	Expected   float64 `json:"expected"`
}

func newHandler(d *anomaly.Detector) (http.Handler, error) {
	if d == nil || d.Columns() == nil || d.Config().Window > 1 {
		return nil, errors.New("the model must be a detector of single rows, with named columns")
	}
	columns, mux := d.Columns(), http.NewServeMux()
	mux.HandleFunc("POST /score", func(w http.ResponseWriter, r *http.Request) {
		row, err := readRow(json.NewDecoder(http.MaxBytesReader(w, r.Body, 1<<20)), columns)
		result := anomaly.Result{Blamed: make([]anomaly.Blame, 1)}
		if err == nil {
			err = d.Score(&result, row)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		worst := result.Blamed[0]
		if err := json.NewEncoder(w).Encode(verdict{result.Score, result.Anomaly, result.Percentile, worst.Name, worst.Expected}); err != nil {
			log.Print(err)
		}
	})
	return mux, nil
}

// readRow reads an object with a number for each column.
func readRow(body *json.Decoder, columns []string) ([]float32, error) {
	var values map[string]*float32 // so that null is not taken for 0
	if err := body.Decode(&values); err != nil {
		return nil, err
	}
	row := make([]float32, len(columns))
	for j, name := range columns {
		if values[name] == nil {
			return nil, fmt.Errorf("%q is missing", name)
		}
		row[j] = *values[name]
	}
	return row, nil
}

func main() {
	address := flag.String("listen", "localhost:8080", "the `address` to listen on")
	if flag.Parse(); flag.NArg() != 1 {
		log.Fatal("usage: serve [-listen ADDRESS] MODEL")
	}
	model, err := pangolin.LoadFile(flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}
	handler, err := newHandler(model.Detector())
	if err != nil {
		log.Fatal(err)
	}
	server := http.Server{Addr: *address, Handler: handler, ReadTimeout: 10 * time.Second, WriteTimeout: 10 * time.Second}
	log.Fatal(server.ListenAndServe())
}
