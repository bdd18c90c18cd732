package neural

import (
	"slices"
	"testing"

	"parascope/internal/scorer"
	"parascope/internal/scorer/neural/cpu"
)

func TestAChoiceIsMeasuredOnceAndKept(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	for _, process := range []struct {
		options        []string
		measured, want string
	}{
		{[]string{"a", "b"}, "", ""},
		{[]string{"a", "b"}, "b", "b"},
		{[]string{"a", "b"}, "a", "b"},
		{[]string{"a", "b", "c"}, "c", "c"},
	} {
		c := &choice{name: "letter", options: process.options}
		if got := c.get(func() string { return process.measured }); got != process.want {
			t.Errorf("%+v: chose %q", process, got)
		}
	}
}

func TestBothEnginesFinishTheRace(t *testing.T) {
	if library(t); cpu.Check() != nil {
		t.Skip(cpu.Check())
	}
	winner := raceEngines(t.Context(), scorer.Config{})
	if t.Log(winner); !slices.Contains(engineChoice.options, winner) {
		t.Errorf("the winner is %q", winner)
	}
}
