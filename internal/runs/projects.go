package runs

import (
	"cmp"
	"context"
	"slices"
	"time"

	"gorm.io/gorm"

	"parascope/internal/base/fault"
	"parascope/internal/base/prose"
	"parascope/internal/store"
)

// DefaultProjectID is the project that takes whatever is added to no other. It cannot be deleted.
const DefaultProjectID = "default"

// Project groups models, datasets and studies. It narrows lists, and keeps nothing from anyone.
type Project struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	CreatedAt time.Time `json:"created_at"`
}

// InProject says which project a record belongs to.
type InProject struct {
	ProjectID string `json:"project_id" doc:"Empty for bag of words, which belongs to all"`
}

func (p InProject) project() string { return p.ProjectID }

func (v Version) project() string { return v.Model.ProjectID }

type projectKey struct{}

// WithProject returns the context of someone who works in a project: their lists hold its records, and it takes the
// records that they add.
func WithProject(ctx context.Context, id string) context.Context {
	return context.WithValue(ctx, projectKey{}, id)
}

// ProjectOf returns that project's id, or nothing for all projects.
func ProjectOf(ctx context.Context) string {
	id, _ := ctx.Value(projectKey{}).(string)
	return id
}

// Placed is the project for a new record.
func Placed(ctx context.Context) InProject {
	return InProject{cmp.Or(ProjectOf(ctx), DefaultProjectID)}
}

// OfProject narrows a list to the records of the context's project.
func OfProject[Record interface{ project() string }](ctx context.Context, all []Record) []Record {
	id := ProjectOf(ctx)
	return slices.DeleteFunc(all, func(record Record) bool { return id != "" && cmp.Or(record.project(), id) != id })
}

// runsOfProject keeps the runs whose model or dataset belongs to a project. An empty id keeps all.
func runsOfProject(query *gorm.DB, id string) *gorm.DB {
	if id == "" {
		return query
	}
	return query.Where(`dataset_id || '' IN (SELECT id FROM datasets WHERE project_id = ?) OR version_id || '' IN
		(SELECT id FROM versions WHERE model_id IN (SELECT id FROM models WHERE project_id = ?))`, id, id)
}

// FindProjects returns them all, the oldest first.
func (c *Catalog) FindProjects(ctx context.Context) ([]Project, error) {
	return store.All[Project](c.read(ctx).Order("id <> '" + DefaultProjectID + "', created_at"))
}

// FindProject takes a project's id, or else its name.
func (c *Catalog) FindProject(ctx context.Context, reference string) (*Project, error) {
	return c.read(ctx).findProject(reference)
}

func (tx Tx) findProject(reference string) (*Project, error) {
	if project, err := store.Take[Project](tx.Where("id = ?", reference), nil); project != nil || err != nil {
		return project, err
	}
	return store.Take[Project](tx.Where("name = ?", prose.Tidy(reference)),
		fault.NotFound.Errorf("there is no project %.80q: add it on the Projects page", reference))
}

// CreateProject adds an empty project.
func (c *Catalog) CreateProject(ctx context.Context, name string) (_ *Project, err error) {
	project := &Project{ID: store.NewID()}
	if project.Name, err = CleanName("project's name", name); err != nil {
		return nil, err
	}
	return project, ExplainNameTaken(c.writer(ctx).Create(project).Error, "project", project.Name)
}

// ProjectUpdate renames a project, and moves records into it.
type ProjectUpdate struct {
	Name     *string  `json:"name,omitempty"`
	Models   []string `json:"models,omitempty" doc:"The ids of versions, whose whole models are moved here"`
	Datasets []string `json:"datasets,omitempty" doc:"The ids of datasets, which are moved here with all their versions"`
	Studies  []string `json:"studies,omitempty"`
}

// maxMoved bounds the records of one kind in one move.
const maxMoved = 1000

// UpdateProject does all of an update, or none.
func (c *Catalog) UpdateProject(ctx context.Context, id string, update ProjectUpdate) (project *Project, err error) {
	if max(len(update.Models), len(update.Datasets), len(update.Studies)) > maxMoved {
		return nil, fault.Invalid.Errorf("move at most %s of each kind at a time", prose.Plural(maxMoved, "record"))
	}
	err = c.Change(ctx, func(tx Tx) error {
		if project, err = tx.findProject(id); err != nil {
			return err
		}
		if err := edit(&project.Name, update.Name, func(name string) (string, error) {
			return CleanName("project's name", name)
		}); err != nil {
			return err
		}
		return cmp.Or(ExplainNameTaken(tx.Save(project).Error, "project", project.Name),
			tx.move(project, "model version", update.Models, "versions", "models", "id", "model_id"),
			tx.move(project, "dataset", update.Datasets, "datasets", "datasets", "series_id", "series_id"),
			tx.move(project, "study", update.Studies, "studies", "studies", "id", "id"))
	})
	return project, err
}

// move finds each id in one table, and moves the rows of another whose key is that row's reference.
func (tx Tx) move(to *Project, what string, ids []string, from, table, key, reference string) error {
	for _, id := range ids {
		moved := tx.Table(table).Where(key+" IN (SELECT "+reference+" FROM "+from+" WHERE id = ?)", id).
			Where("project_id <> ''").Update("project_id", to.ID)
		if moved.Error != nil || moved.RowsAffected == 0 {
			return cmp.Or(moved.Error, NotFound(what, id))
		}
	}
	return nil
}

// DeleteProject hands what a project holds to the default one.
func (c *Catalog) DeleteProject(ctx context.Context, id string) (project *Project, err error) {
	err = c.Change(ctx, func(tx Tx) error {
		if project, err = tx.findProject(id); err != nil {
			return err
		}
		if project.ID == DefaultProjectID {
			return fault.Conflict.Errorf("%q takes whatever is added to no other project, so it cannot be deleted", project.Name)
		}
		for _, table := range []string{"models", "datasets", "studies"} {
			err := tx.Table(table).Where("project_id = ?", project.ID).Update("project_id", DefaultProjectID).Error
			if err != nil {
				return err
			}
		}
		return tx.Delete(project).Error
	})
	return project, err
}
