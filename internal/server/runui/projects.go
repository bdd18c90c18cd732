package runui

import (
	"cmp"
	"net/url"

	"github.com/gin-gonic/gin"

	"parascope/internal/runs"
	"parascope/internal/server/site"
	"parascope/internal/server/team"
)

func (ui *Pages) mountProjects() {
	ui.Get(site.Viewers, "/projects", func(c *gin.Context) error { return ui.projectsPage(c, nil, nil) })
	ui.Post(site.Members, "/projects", "Add a project", ui.addProject)
	ui.Post(site.Members, "/projects/move", "Move things into a project", ui.moveIntoProject)
	ui.Post(site.Members, "/projects/:id", "Rename a project", ui.renameProject)
	ui.Post(site.Members, "/projects/:id/delete", "Delete a project", ui.deleteProject)
}

// holding is a model, a dataset or a study in a project. Field is its kind.
type holding struct{ Field, ID, Name, Link string }

func (ui *Pages) projectsPage(c *gin.Context, typed url.Values, problem error) error {
	ctx := runs.WithProject(c.Request.Context(), "")
	versions, badVersions := ui.Catalog.FindVersions(ctx, runs.VersionFilter{})
	datasets, badDatasets := ui.Catalog.FindDatasets(ctx)
	studies, badStudies := ui.Crowd.Studies.List(ctx)
	if err := cmp.Or(badVersions, badDatasets, badStudies); err != nil {
		return err
	}
	held, listed := map[string][]holding{}, map[string]bool{}
	for _, version := range versions {
		if model := version.Model; !listed[model.ID] {
			listed[model.ID] = true
			held[model.ProjectID] = append(held[model.ProjectID],
				holding{"model", version.ID, model.Name, "/models/" + version.ID + "/history"})
		}
	}
	for _, record := range datasets {
		held[record.ProjectID] = append(held[record.ProjectID],
			holding{"dataset", record.ID, record.Name, "/datasets/" + record.ID})
	}
	for _, study := range studies {
		held[study.ProjectID] = append(held[study.ProjectID], holding{"study", study.ID, study.Name, "/studies/" + study.ID})
	}
	return ui.Page(c, "projects", struct {
		site.Feedback
		Fields   url.Values
		Projects []runs.Project
		Held     map[string][]holding
	}{ui.TurnBack(problem), typed, site.VisitOf(ctx).Projects, held})
}

func (ui *Pages) afterProjectChange(c *gin.Context, project *runs.Project, err error) error {
	if team.Note(c.Request.Context(), project, err) != nil {
		return ui.projectsPage(c, c.Request.PostForm, err)
	}
	return site.Redirect(c, "/projects")
}

func (ui *Pages) addProject(c *gin.Context) error {
	project, err := ui.Catalog.CreateProject(c.Request.Context(), c.PostForm("new"))
	return ui.afterProjectChange(c, project, err)
}

func (ui *Pages) renameProject(c *gin.Context) error {
	update := runs.ProjectUpdate{Name: new(c.PostForm("name"))}
	project, err := ui.Catalog.UpdateProject(c.Request.Context(), c.Param("id"), update)
	return ui.afterProjectChange(c, project, err)
}

func (ui *Pages) moveIntoProject(c *gin.Context) error {
	fields := c.Request.PostForm
	update := runs.ProjectUpdate{Models: fields["model"], Datasets: fields["dataset"], Studies: fields["study"]}
	project, err := ui.Catalog.UpdateProject(c.Request.Context(), fields.Get("to"), update)
	return ui.afterProjectChange(c, project, err)
}

func (ui *Pages) deleteProject(c *gin.Context) error {
	project, err := ui.Catalog.DeleteProject(c.Request.Context(), c.Param("id"))
	return ui.afterProjectChange(c, project, err)
}
