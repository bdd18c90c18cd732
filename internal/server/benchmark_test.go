package server

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"
)

// bench/tracking.py measures this from outside, beside MLflow. This is for profiling.
func BenchmarkRunsList(b *testing.B) {
	s := newSite(b)
	grid := url.Values{"model": {"bow"}}
	for i := range 50 { // one page
		grid.Add("dataset", s.addPairs(fmt.Sprint("Shops ", i)))
	}
	s.settle(s.postForm("/runs", grid).path)
	for _, path := range []string{"/runs", "/api/v1/runs?limit=50"} {
		b.Run(path, func(b *testing.B) {
			for b.Loop() {
				answer := httptest.NewRecorder()
				if s.ServeHTTP(answer,
					httptest.NewRequest(http.MethodGet, "http://localhost"+path, nil)); answer.Code != http.StatusOK {
					b.Fatal(answer.Body)
				}
			}
		})
	}
}
