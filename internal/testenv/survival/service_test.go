//go:build linux

package survival

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"parascope/internal/scorer/endpoint/endpointtest"
)

const serviceKey = "sk-0123456789abcdef"

func (s *server) startJudging(service *endpointtest.Mock) string {
	connection := s.create(post("/api/v1/connections",
		object{"name": "Mock", "url": service.URL, "key": serviceKey, "terms": object{"concurrency": 4}}))
	judge := s.create(post("/api/v1/connections/"+connection+"/models", object{"kind": "judge", "model": "m"}))
	return s.create(startRun(judge, s.create(upload("/datasets", "pairs", madeUpPairs(1, 100, 60)))))
}

func TestAJudgesRunOutlastsAKillAndAWorkerScoresItAlike(t *testing.T) {
	t.Setenv("DASHBOARD_SECRET", strings.Repeat("shared ", 6))
	var calls atomic.Int64
	midway := make(chan struct{})
	service := endpointtest.NewMock(t, endpointtest.Behaviour{
		Key: serviceKey, Before: func(_ http.ResponseWriter, r *http.Request, _ string) bool {
			if calls.Add(1) == 120 {
				close(midway)
				<-r.Context().Done()
			}
			return false
		},
	})
	dir := t.TempDir()
	killed := serve(t, dir)
	id := killed.startJudging(service)
	<-midway
	killed.kill()
	s := serve(t, dir)
	resumed := s.scores(id)

	storage, steady := sharedStorage(t), endpointtest.NewMock(t, endpointtest.Behaviour{Key: serviceKey})
	shared := serve(t, t.TempDir(), append(storage, "--no-scoring")...)
	worker := startWorker(t, workerCommand("w", t.TempDir(), storage...)...)
	if whole := shared.scores(shared.startJudging(steady)); whole != resumed {
		t.Errorf("the scores differ:\n%s\n%s", whole, resumed)
	}
	// The restart costs what was in flight, and one more look at the model.
	if needed, _ := steady.Count(""); int(calls.Load()) > needed+4+6 {
		t.Errorf("%d requests were sent, where %d are needed without a kill", calls.Load(), needed)
	}
	if strings.Contains(killed.log()+s.log()+shared.log()+worker.log(), serviceKey) {
		t.Error("the key is in a log")
	}
}
