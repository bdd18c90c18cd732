package api

import (
	"context"

	"parascope/internal/evaluator"
	"parascope/internal/runs"
	"parascope/internal/server/site"
)

// ConnectionList is every connection, by name.
type ConnectionList struct {
	Connections []runs.Connection `json:"connections"`
}

// QuoteList is empty for a model that is not at a service.
type QuoteList struct {
	Quotes []evaluator.Quote `json:"quotes"`
}

func (a *Runs) mountConnection() {
	register(a.API, get("/connections", "List connections to services").openTo(site.Members),
		func(ctx context.Context, _ *struct{}) (*answer[ConnectionList], error) {
			connections, err := a.Catalog.FindConnections(ctx)
			return respond(ConnectionList{connections}, err)
		})
	register(a.API, create("/connections", "Add a connection").openTo(site.Admins), onBody(a.Catalog.CreateConnection))
	register(a.API, put("/connections/{id}", "Edit a connection").openTo(site.Admins), onEdit(a.Catalog.UpdateConnection))
	register(a.API, remove("/connections/{id}", "Remove a connection").openTo(site.Admins),
		onID(a.Catalog.RemoveConnection))
	register(a.API, create("/connections/{id}/models", "Add a model at a service"),
		func(ctx context.Context, in *withBody[runs.ServiceModel]) (*answer[*runs.Version], error) {
			version, err := a.Catalog.CreateVersionAtService(ctx, in.ID, in.Body)
			site.VisitOf(ctx).Unchanged = err == nil && version.Existing
			return respond(version, err)
		})
	register(a.API, post("/runs/estimate", "Estimate what a run would ask of a service"),
		func(ctx context.Context, in *struct{ Body RunRequest }) (*answer[QuoteList], error) {
			site.VisitOf(ctx).Unchanged = true
			settings, err := in.Body.settings()
			if err != nil {
				return nil, err
			}
			quotes, err := a.Queue.Quotes(ctx, []string{in.Body.Model}, []string{in.Body.Dataset}, settings)
			return respond(QuoteList{quotes}, err)
		})
}
