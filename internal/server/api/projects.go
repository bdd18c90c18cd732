package api

import (
	"context"

	"parascope/internal/runs"
)

// ProjectList is every project, the oldest first.
type ProjectList struct {
	Projects []runs.Project `json:"projects"`
}

// NewProject names a project. Add ?project=NAME to a request that adds a model, a dataset or a study to put it there.
type NewProject struct {
	Name string `json:"name"`
}

func (a *Runs) mountProjects() {
	register(a.API, get("/projects", "List projects"),
		func(ctx context.Context, _ *struct{}) (*answer[ProjectList], error) {
			projects, err := a.Catalog.FindProjects(ctx)
			return respond(ProjectList{projects}, err)
		})
	register(a.API, create("/projects", "Add a project"),
		func(ctx context.Context, in *struct{ Body NewProject }) (*answer[*runs.Project], error) {
			return respond(a.Catalog.CreateProject(ctx, in.Body.Name))
		})
	register(a.API, patch("/projects/{id}", "Rename a project, or move things into it"), onEdit(a.Catalog.UpdateProject))
	register(a.API, remove("/projects/{id}", "Delete a project, and keep what it holds"), onID(a.Catalog.DeleteProject))
}
