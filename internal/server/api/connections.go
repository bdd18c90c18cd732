package api

import (
	"context"

	"parascope/internal/evaluator"
	"parascope/internal/runs"
	"parascope/internal/server/site"
	"parascope/internal/server/team"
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
	noted := func(ctx context.Context, connection *runs.Connection, err error) (*answer[*runs.Connection], error) {
		return respond(connection, team.NoteConnection(ctx, connection, err))
	}
	register(a.API, get("/connections", "List connections to services").openTo(site.Members),
		func(ctx context.Context, _ *struct{}) (*answer[ConnectionList], error) {
			connections, err := a.Catalog.FindConnections(ctx)
			return respond(ConnectionList{connections}, err)
		})
	register(a.API, create("/connections", "Add a connection").openTo(site.Admins),
		func(ctx context.Context, in *struct{ Body runs.NewConnection }) (*answer[*runs.Connection], error) {
			connection, err := a.Catalog.CreateConnection(ctx, in.Body)
			return noted(ctx, connection, err)
		})
	register(a.API, put("/connections/{id}", "Edit a connection").openTo(site.Admins),
		func(ctx context.Context, in *withBody[runs.ConnectionDetails]) (*answer[*runs.Connection], error) {
			connection, err := a.Catalog.UpdateConnection(ctx, in.ID, in.Body)
			return noted(ctx, connection, err)
		})
	register(a.API, remove("/connections/{id}", "Remove a connection").openTo(site.Admins),
		func(ctx context.Context, in *ByID) (*answer[*runs.Connection], error) {
			connection, err := a.Catalog.RemoveConnection(ctx, in.ID)
			return noted(ctx, connection, err)
		})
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
