package server

import (
	"fmt"
	"net/http"
	"testing"

	"parascope/internal/runs"
)

func TestAModelKeepsItsColour(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	shops, ids := s.addPairs("Shops"), []string{}
	// The eighth model has the first one's colour, and the last run is the second's v2.
	for _, model := range []int{1, 2, 3, 4, 5, 6, 7, 8, 2} {
		ids = append(ids, s.addSimulatedRun(shops, float64(len(ids))/10, "name", fmt.Sprint("M", model)).ID)
	}
	label := func(colour, run int) string {
		return fmt.Sprintf(`class="label run-%d" href="/runs/%s"`, colour, ids[run])
	}
	compare := func(a, b int) reply { return s.get("/compare?run=" + ids[a] + "&run=" + ids[b]) }
	compare(2, 1).want(http.StatusOK, label(4, 2), label(3, 1), "var(--run-4)", "var(--run-3)").lacks("var(--run-2)")
	compare(8, 1).want(http.StatusOK, label(3, 8), label(1, 1))
	compare(0, 7).want(http.StatusOK, label(1, 0), label(2, 7))
	s.get("/datasets/"+shops+"/leaderboard").want(http.StatusOK, label(3, 1), label(3, 8), label(4, 2))

	run, err := s.Catalog.FindRun(t.Context(), ids[2])
	check(t, err)
	s.get("/results").want(http.StatusOK, `class="label run-4" href="/models/`+run.VersionID)
	s.get("/models/"+run.VersionID+"/history").want(http.StatusOK, "var(--run-4)")
	s.finishRun(runs.BagOfWordsID, shops)
	home := s.settle("/").want(http.StatusOK)
	for colour := range 8 { // for its seven models and bag of words
		home.want(http.StatusOK, fmt.Sprintf("var(--run-%d)", colour+1))
	}
}
