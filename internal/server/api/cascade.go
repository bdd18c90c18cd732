package api

import (
	"context"

	"parascope/internal/runs/analysis"
)

func (a *Runs) mountCascade() {
	register(a.API, get("/cascade", "Work out a cascade of two runs"), a.joinRuns)
}

func (a *Runs) joinRuns(ctx context.Context, in *struct {
	Runs  []string `query:"run,explode" doc:"The ids of two runs on the same pairs, a parameter for each"`
	Cheap string   `query:"cheap" doc:"The id of the one that decides first. Default: the one that costs less, or else the first"`
}) (*answer[*analysis.Cascade], error) {
	return respond(a.Analyst.Cascade(ctx, in.Runs, in.Cheap))
}
