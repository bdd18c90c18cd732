package runs

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"

	"parascope/internal/base/fault"
	"parascope/internal/condition"
	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
	"parascope/internal/store"
)

// RunFilter narrows and orders a list of runs. Zero fields match every run that is not archived.
type RunFilter struct {
	VersionID, ModelID, DatasetID string
	SeriesID                      string // matches every version of a dataset
	DatasetHash                   string // matches the same pairs under any name
	IDs, VersionIDs, DatasetIDs   []string
	ProjectID                     string
	Statuses                      []Status
	Amounts                       condition.Choice // of these optional conditions, where 0 matches the runs without one
	Precision                     string           // fp32 also matches the runs that have none
	// LatestDone keeps only the newest finished run of each version on each dataset: in fp32 if there is one.
	LatestDone bool
	// Archived lists the archived runs in place of the others; WithArchived lists both.
	Archived, WithArchived bool
	// Query is a search as users type it: words, tag:x, status:done, model:x, dataset:x, precision:int8,
	// param:seed=1, accuracy>=80%.
	Query string
	// Sort is a column, a figure or param:NAME, with a leading - for descending. The default is the newest first.
	Sort          string
	Offset, Limit int
}

var sortColumns = map[string]string{
	"started": "created_at",
	"status":  "status",
	"name": "LOWER(COALESCE(NULLIF(name, ''), " +
		"(SELECT m.name FROM models m JOIN versions v ON v.model_id = m.id WHERE v.id = version_id)))",
	"dataset": "(SELECT LOWER(name) FROM datasets WHERE id = dataset_id)",
}

// FindRuns returns a page of the matching runs, and how many match in all.
// They are for showing, and lack the details of how they were scored.
func (c *Catalog) FindRuns(ctx context.Context, filter RunFilter) (page []Run, total int, err error) {
	name, descending := strings.CutPrefix(cmp.Or(filter.Sort, "-started"), "-")
	if param, isParam := strings.CutPrefix(name, ParamPrefix); isParam {
		return c.findRunsByParam(ctx, filter, param, descending)
	}
	column, figure := sortColumns[name], metrics.Key("")
	if metrics.Key(name).Metric() != nil {
		column, figure = figureOf(metrics.Key(name)), metrics.Key(name)
	}
	if column == "" {
		return nil, 0, fault.Invalid.Errorf("cannot sort by %q: choose started, name, dataset, status, "+
			"param:NAME or a figure (%s)", name, metrics.All())
	}
	matching, err := c.matchRuns(ctx, filter)
	if err != nil {
		return nil, 0, err
	}

	// The page is chosen from the indexes alone, so that sorting never has to read whole rows.
	var chosen *gorm.DB
	switch {
	case filter.Limit <= 0:
		chosen = matching.ids(matching.bounded())
	case figure != "":
		chosen = matching.ids(figure).Order(sortOrder("value", descending))
	case name == "started":
		chosen = matching.ids(matching.bounded()).Order(sortOrder(column, descending))
	default:
		chosen = matching.ids("").Order(sortOrder(column, descending))
	}
	var count int
	if filter.Limit > 0 { // without one, the page is its own count
		if count, err = store.Count(matching.ids(matching.bounded()).Select("*")); err != nil { // reads no column
			return nil, 0, err
		}
		chosen = chosen.Limit(filter.Limit).Offset(filter.Offset)
	}
	rows := c.read(ctx).withOwners().Omit("summary", "scoring", "truncation", "scoring_key", "search",
		"reused_inputs", "load_seconds", "score_seconds")
	if err := rows.Where("id IN (?)", chosen).Order(sortOrder(column, descending)).Find(&page).Error; err != nil {
		return nil, 0, err
	}
	page, err = c.addSummaries(ctx, page)
	return page, max(count, len(page)), err
}

// sortOrder puts undefined figures last, whichever way the list is sorted.
func sortOrder(column string, descending bool) string {
	direction := ""
	if descending {
		direction = " DESC"
	}
	if column == "created_at" {
		return column + direction
	}
	return column + direction + " NULLS LAST, created_at" + direction
}

// matches is a filter made ready, in parts that can be asked of the runs or of the rows of one figure.
type matches struct {
	db, runs *gorm.DB
	archived *bool
	bounds   []bound
}

// bounded returns a figure that the search bounds, or nothing.
func (m matches) bounded() metrics.Key {
	if len(m.bounds) == 0 {
		return ""
	}
	return m.bounds[0].key
}

// ids selects the runs' ids: from the rows of a figure, which are in its order, or else from the runs themselves.
func (m matches) ids(figure metrics.Key) *gorm.DB {
	runs, figures := m.runs.Select("id"), m.db.Model(&figureRow{}).Select("run_id").Where("metric = ?", figure)
	for _, b := range m.bounds {
		if b.key == figure {
			figures = figures.Where("value "+b.operator+" ?", b.value)
		} else {
			runs = runs.Where(figureOf(b.key)+" "+b.operator+" ?", b.value)
		}
	}
	chosen := figures
	if _, narrowed := runs.Statement.Clauses["WHERE"]; figure == "" {
		chosen = runs
	} else if narrowed {
		chosen = figures.Where("run_id IN (?)", runs)
	}
	if m.archived == nil {
		return chosen
	}
	return chosen.Where("archived = ?", *m.archived)
}

func (c *Catalog) matchRuns(ctx context.Context, filter RunFilter) (m matches, err error) {
	m.db = c.read(ctx).DB
	query := m.db.Model(&Run{}).Where(&Run{VersionID: filter.VersionID, DatasetID: filter.DatasetID})
	query = runsOfProject(query, filter.ProjectID)
	if !filter.WithArchived {
		m.archived = &filter.Archived
	}
	if filter.ModelID != "" {
		query = query.Where("version_id IN (SELECT id FROM versions WHERE model_id = ?)", filter.ModelID)
	}
	if filter.SeriesID != "" {
		query = query.Where("dataset_id IN (SELECT id FROM datasets WHERE series_id = ?)", filter.SeriesID)
	}
	if filter.DatasetHash != "" {
		query = query.Where("dataset_id IN (SELECT id FROM datasets WHERE hash = ?)", filter.DatasetHash)
	}
	for name, amount := range filter.Amounts {
		if amount == 0 { // the two databases share no way to look into JSON
			query = query.Where("conditions NOT LIKE ?", fmt.Sprintf("%%%q:%%", name))
		} else {
			query = query.Where("REPLACE(conditions, '}', ',') LIKE ?", fmt.Sprintf("%%%q:%d,%%", name, amount))
		}
	}
	if filter.Precision != "" {
		query = inPrecision(query, filter.Precision)
	}
	lists := map[string][]string{"id": filter.IDs, "version_id": filter.VersionIDs, "dataset_id": filter.DatasetIDs}
	for column, ids := range lists {
		if len(ids) > 0 {
			query = query.Where(column+" IN ?", ids)
		}
	}
	if len(filter.Statuses) > 0 {
		query = query.Where("status IN ?", filter.Statuses)
	}
	if query, m.bounds, err = c.search(ctx, query, filter.Query); err != nil {
		return m, err
	}
	if m.runs = query.Session(&gorm.Session{}); filter.LatestDone {
		ranked := m.ids("").Where("status = ?", Done).Select("id, ROW_NUMBER() OVER " +
			"(PARTITION BY version_id, dataset_id ORDER BY " + reducedInSQL + ", created_at DESC) AS place")
		latest := m.db.Model(&Run{}).Where("id IN (SELECT id FROM (?) AS ranked WHERE place = 1)", ranked)
		m = matches{db: m.db, runs: latest.Session(&gorm.Session{})}
	}
	return m, nil
}

// FindRunsToReuse returns, for each dataset that shares a part with this run's or is another version of it, a finished
// run that was scored alike: the one with the most inputs, since a larger draw of strangers includes any smaller one.
// The newest come first.
func (c *Catalog) FindRunsToReuse(ctx context.Context, run *Run, scoringKey string) ([]Run, error) {
	return store.All[Run](c.read(ctx).Preload("Dataset").Where(`id IN (
		SELECT (SELECT id FROM runs WHERE dataset_id = kin.id AND scoring_key = ? AND status = ?
			ORDER BY total_inputs DESC LIMIT 1)
		FROM datasets kin WHERE series_id = ? OR id IN (SELECT theirs.dataset_id
			FROM dataset_parts ours JOIN dataset_parts theirs ON theirs.hash = ours.hash WHERE ours.dataset_id = ?))`,
		scoringKey, Done, run.Dataset.SeriesID, run.DatasetID).Order("created_at DESC"))
}

// FindAmounts returns the amounts of an optional condition among a dataset's finished runs, the one that most
// versions have first.
func (c *Catalog) FindAmounts(ctx context.Context, datasetID, name string) ([]int, error) {
	var done []Run
	err := c.read(ctx).Distinct("version_id", "conditions").
		Find(&done, "dataset_id = ? AND status = ? AND archived = ?", datasetID, Done, false).Error
	versions := map[int][]string{}
	for _, run := range done {
		if amount := run.Conditions[name]; !slices.Contains(versions[amount], run.VersionID) {
			versions[amount] = append(versions[amount], run.VersionID)
		}
	}
	return slices.SortedFunc(maps.Keys(versions), func(a, b int) int {
		return cmp.Or(len(versions[b])-len(versions[a]), b-a)
	}), err
}

// reducedInSQL is true of the runs that Reduced names.
const reducedInSQL = `"precision" IN ('int8', 'fp16', 'adaptive')`

func inPrecision(query *gorm.DB, precision string) *gorm.DB {
	if report.Reduced(precision) == "" {
		return query.Where("NOT (" + reducedInSQL + ")")
	}
	return query.Where(`"precision" = ?`, precision)
}

// figureRow is a run's value of one metric, or nil. Every run has a row for every metric, with enough of the run
// beside it that a list can be sorted or bounded by a figure from one index alone.
type figureRow struct {
	RunID     string      `gorm:"primaryKey"`
	Metric    metrics.Key `gorm:"primaryKey"`
	Value     *float64
	Archived  bool
	CreatedAt time.Time
}

func (figureRow) TableName() string { return "figures" }

func (tx Tx) indexFigures(run *Run, list metrics.List) error {
	rows := make([]figureRow, len(list))
	for i, metric := range list {
		rows[i] = figureRow{RunID: run.ID, Metric: metric.Key, Archived: run.Archived, CreatedAt: run.CreatedAt}
		if run.Summary != nil && run.Summary.Model.Metrics[metric.Key] != nil {
			rows[i].Value = &run.Summary.Model.Metrics[metric.Key].Value
		}
	}
	return tx.upsert(&rows)
}

// figureOf is SQL for one figure of a row of runs. The key must be a registered one.
func figureOf(key metrics.Key) string {
	return "(SELECT value FROM figures WHERE run_id = runs.id AND metric = '" + string(key) + "')"
}

// maxSummaries bounds the cache at some tens of megabytes.
const maxSummaries = 10_000

// addSummaries gives each finished run its summary, which is shared and so must not be changed.
// It leaves out a run that has been deleted meanwhile.
func (c *Catalog) addSummaries(ctx context.Context, all []Run) ([]Run, error) {
	missing := map[string]*Run{}
	for i := range all {
		if run := &all[i]; run.Status == Done {
			if run.Summary, _ = c.summaries.GetIfPresent(run.ID); run.Summary == nil {
				missing[run.ID] = run
			}
		}
	}
	for ids := range slices.Chunk(slices.Collect(maps.Keys(missing)), 500) {
		var stored []Run
		if err := c.read(ctx).Select("id", "summary").Find(&stored, "id IN ?", ids).Error; err != nil {
			return nil, err
		}
		for _, run := range stored {
			missing[run.ID].Summary = run.Summary
			c.summaries.Set(run.ID, run.Summary)
		}
	}
	return slices.DeleteFunc(all, func(run Run) bool { return run.Status == Done && run.Summary == nil }), nil
}
