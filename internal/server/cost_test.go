package server

import (
	"fmt"
	"math"
	"net/http"
	"testing"

	"parascope/internal/metrics"
	"parascope/internal/runs"
	"parascope/internal/runs/analysis"
	"parascope/internal/scorer"
	"parascope/internal/scorer/endpoint/endpointtest"
	"parascope/internal/server/api"
)

func TestReuseFlattersNoCost(t *testing.T) {
	s := newSite(t)
	// A dollar for each request, and a judge is sent one input in each.
	connection := s.connect(endpointtest.NewMock(t, endpointtest.Behaviour{Key: serviceKey}),
		scorer.Terms{RequestPrice: 1000})
	judge := s.addAtService(connection, runs.ServiceModel{Kind: "judge", Model: "m"}).id()
	embedder := s.addAtService(connection, runs.ServiceModel{Kind: "embeddings", Model: "n"}).id()
	dataset := s.addParcels(10)
	first, cheap := s.runOf(s.finishRun(judge, dataset)), s.finishRun(embedder, dataset)
	paid := first.Provenance.Service.Usage.Dollars * 1000 / 40
	if cost := first.Cost; cost == nil || math.Abs(cost.Price()-paid) > 1e-6 || cost.Latency <= 0 ||
		cost.PerSecond != 40/first.Provenance.Timings.ScoreSeconds {
		t.Fatalf("the first run cost %+v, and paid $%v for 1,000", cost, paid)
	}
	again := s.runOf(s.finishRun(judge, dataset))
	if again.Cost != nil {
		t.Errorf("a run that scored nothing cost %v", again.Cost)
	}

	// The answers for half of these pairs are kept.
	text := "sentence1,sentence2,label\n"
	for i := 0; i < 20; i += 2 {
		text += fmt.Sprintf("parcel %d came,parcel %[1]d came so late,%d\n", i, i/2%2)
	}
	half := s.runOf(s.finishRun(judge, s.upload("/api/v1/datasets", files{"half.csv": text}).id()))
	if want := half.Provenance.Service.Usage.Dollars * 1000 / 20; math.Abs(half.Cost.Price()-want) > 1e-6 {
		t.Errorf("with half of the answers kept, the cost is %v, want $%v", half.Cost, want)
	}

	var board api.Leaderboard
	s.get("/api/v1/datasets/" + dataset + "/leaderboard").into(&board)
	for _, place := range board.Places {
		if place.Cost == nil ||
			place.Run.ID != cheap && (place.Run.ID != again.ID || place.Cost.Price() != first.Cost.Price()) {
			t.Errorf("%s is listed at %v", place.Run.ModelName, place.Cost)
		}
	}
	s.get("/datasets/"+dataset+"/leaderboard").want(http.StatusOK, "against time", "against price", "ms a request")
	s.get("/runs/"+half.ID).want(http.StatusOK, "inputs a second", "for 1,000 inputs, counting only")
	both := "?run=" + again.ID + "&run=" + cheap
	s.get("/api/v1/cascade"+both).want(http.StatusOK, `"cheap_run":"`+cheap)
	s.get("/compare"+both).want(http.StatusOK, "n v1 decides where it is sure", "Dollars for 1,000")
	s.get("/compare"+both+"&cheap="+again.ID).want(http.StatusOK, "m v1 decides where it is sure")
	s.get("/api/v1/cascade?run="+cheap+"&run="+half.ID).want(http.StatusUnprocessableEntity, "different pairs")
	s.get("/api/v1/cascade?run="+cheap).want(http.StatusUnprocessableEntity, "two different runs")
}

func TestACascadeEndsAtEachRunsHeldOutAccuracy(t *testing.T) {
	s := newSite(t)
	data := s.addSimulated("Test")
	cheap, dear := data.upload(-3, 0.03, 0), data.upload(0.85, 0.08, 0)
	var cascade analysis.Cascade
	s.get("/api/v1/cascade?run=" + cheap.ID + "&run=" + dear.ID).want(http.StatusOK).into(&cascade)
	for step, run := range map[int]api.RunAnswer{0: cheap, 20: dear} {
		if got, want := cascade.Steps[step].Accuracy.Value, run.HeldOut[metrics.Accuracy].Value; got != want {
			t.Errorf("step %d has the accuracy %v, want %v", step, got, want)
		}
	}
	s.get("/datasets/" + data.id + "/leaderboard").want(http.StatusOK).lacks("against time")
}
