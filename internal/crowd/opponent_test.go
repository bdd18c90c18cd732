package crowd

import (
	"slices"
	"testing"
	"time"

	"parascope/internal/crowd/design"
	"parascope/internal/crowd/studydata"
	"parascope/internal/runs"
	"parascope/internal/scorer"
	"parascope/internal/store/storetest"
	"parascope/internal/testenv"
)

func TestAModelThatFailsOrStallsGivesNoVerdict(t *testing.T) {
	data := storetest.Open(t)
	s := New(runs.NewCatalog(data), nil, scorer.Config{})
	defer s.Stop()
	want := func(model string, verdicts ...studydata.Challenge) {
		t.Helper()
		opponent := design.Opponent{Model: model, Threshold: new(0.5)}
		if got := s.challenge(opponent, "Is it open?", []string{"It is open?", "Unlocked?"}); !slices.Equal(got, verdicts) {
			t.Errorf("%s gives %v, want %v", model, got, verdicts)
		}
	}
	want("bow", studydata.Recognised, studydata.Beaten)
	want("deleted", studydata.Unanswered, studydata.Unanswered)

	// With the only connection taken, the version cannot even be found.
	pool, _ := data.Reader.DB()
	pool.SetMaxOpenConns(1)
	held, err := pool.Conn(t.Context())
	testenv.Check(t, err)
	defer held.Close()
	defer func(was time.Duration) { workersPatience = was }(workersPatience)
	workersPatience = time.Millisecond
	want("bow", studydata.Unanswered, studydata.Unanswered)
}
