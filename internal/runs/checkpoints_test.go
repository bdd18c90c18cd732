package runs

import (
	"slices"
	"testing"
)

func TestTheLastCheckpointStandsForItsJob(t *testing.T) {
	number := 0
	version := func(id, model, job, step string) Version {
		number++
		return Version{ID: id, ModelID: model, Number: number, Params: map[string]string{"training_job": job, "step": step}}
	}
	shipped := version("shipped", "m", "a", "5")
	shipped.Shipped = &Shipment{}
	all := []Version{
		version("first try", "m", "a", "100"), version("last", "m", "a", "100"), version("early", "m", "a", "20"),
		version("kept", "m", "a", "10"), shipped, version("other job", "m", "b", "1"),
		version("other model", "n", "a", "1"), version("no step", "m", "a", "final"), version("no job", "m", "", "3"),
	}
	var ids []string
	for _, v := range WithoutEarlierCheckpoints(all, "kept") {
		ids = append(ids, v.ID)
	}
	if want := []string{
		"last",
		"kept",
		"shipped",
		"other job",
		"other model",
		"no step",
		"no job",
	}; !slices.Equal(ids, want) {
		t.Errorf("got %q, want %q", ids, want)
	}
	if at := *all[2].Checkpoint(); at != (Checkpoint{Job: "a", Step: 20}) {
		t.Errorf("got %+v", at)
	}
}
