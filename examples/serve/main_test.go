package main

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/pangolin-ml/pangolin"
)

func TestRequests(t *testing.T) {
	model, err := pangolin.LoadFile("../embed/pump.safetensors")
	if err != nil {
		t.Fatal(err)
	}
	handler, err := newHandler(model.Detector())
	if err != nil {
		t.Fatal(err)
	}
	const others = `{"rpm":1500,"flow":45,"pressure":3.83,"temperature":51.2`
	for name, c := range map[string]struct {
		method, body string
		status       int
		want         string
	}{
		"normal":    {"POST", others + `,"current":9.3}`, http.StatusOK, `"anomaly":false`},
		"fault":     {"POST", others + `,"current":12}`, http.StatusOK, `"anomaly":true,"percentile":100,"blame":"current","expected":9.`},
		"missing":   {"POST", others + `}`, http.StatusBadRequest, `"current" is missing`},
		"null":      {"POST", others + `,"current":null}`, http.StatusBadRequest, `"current" is missing`},
		"overflow":  {"POST", others + `,"current":1e99}`, http.StatusBadRequest, "1e99"},
		"too large": {"POST", strings.Repeat(" ", 1<<20) + "{}", http.StatusBadRequest, "too large"},
		"get":       {"GET", "", http.StatusMethodNotAllowed, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := httptest.NewRecorder()
			handler.ServeHTTP(w, httptest.NewRequest(c.method, "/score", strings.NewReader(c.body)))
			if w.Code != c.status || !strings.Contains(w.Body.String(), c.want) {
				t.Errorf("got %d %s", w.Code, w.Body)
			}
		})
	}
}
