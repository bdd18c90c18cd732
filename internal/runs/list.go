package runs

import (
	"context"
	"slices"
	"strings"

	"gorm.io/gorm"

	"parascope/internal/base/fault"
	"parascope/internal/metrics"
)

// RunFilter narrows and orders a list of runs. Zero fields match every run that is not archived.
type RunFilter struct {
	VersionID, ModelID, DatasetID string
	DatasetHash                   string // matches the same pairs under any name
	IDs                           []string
	Statuses                      []Status
	Strangers                     *int   // for each sentence
	Precision                     string // fp32 also matches the runs that have none
	// LatestDone keeps only the newest finished run of each version on each dataset: in fp32 if there is one.
	LatestDone bool
	// Archived lists the archived runs in place of the others; WithArchived lists both.
	Archived, WithArchived bool
	// Query is a search as users type it: words, tag:x, status:done, model:x, dataset:x, precision:int8, accuracy>=80%.
	Query string
	// Sort is one of SortKeys, with a leading - for descending. The default is the newest first.
	Sort          string
	Offset, Limit int
}

var sortColumns = map[string]string{
	"started": "created_at",
	"status":  "status",
	"name":    "LOWER(COALESCE(NULLIF(name, ''), (SELECT m.name FROM models m JOIN versions v ON v.model_id = m.id WHERE v.id = version_id)))",
	"dataset": "(SELECT LOWER(name) FROM datasets WHERE id = dataset_id)",
}

func figureColumn(key metrics.Key) string { return "figure_" + string(key) }

// FindRuns returns a page of the matching runs, and how many match in all.
// They are for showing, and lack the details of how they were scored.
func (c *Catalog) FindRuns(ctx context.Context, filter RunFilter) (page []Run, total int, err error) {
	order, err := sortOrder(filter.Sort)
	if err != nil {
		return nil, 0, err
	}
	matching, err := c.matchRuns(ctx, filter)
	if err != nil {
		return nil, 0, err
	}
	var count int64
	if err := matching.Count(&count).Error; err != nil {
		return nil, 0, err
	}
	// The page is chosen from the indexes alone, so that sorting never has to read whole rows.
	chosen := matching.Select("id")
	if filter.Limit > 0 {
		chosen = chosen.Order(order).Limit(filter.Limit).Offset(filter.Offset)
	}
	rows := withOwners(c.read(ctx)).Omit("summary", "scoring", "truncation", "scoring_key", "search")
	if err := rows.Where("id IN (?)", chosen).Order(order).Find(&page).Error; err != nil {
		return nil, 0, err
	}
	page, err = c.addSummaries(ctx, page)
	return page, int(count), err
}

func (c *Catalog) matchRuns(ctx context.Context, filter RunFilter) (*gorm.DB, error) {
	query := c.read(ctx).Model(&Run{}).Where(&Run{VersionID: filter.VersionID, DatasetID: filter.DatasetID})
	if !filter.WithArchived {
		query = query.Where("archived = ?", filter.Archived)
	}
	if filter.ModelID != "" {
		query = query.Where("version_id IN (SELECT id FROM versions WHERE model_id = ?)", filter.ModelID)
	}
	if filter.DatasetHash != "" {
		query = query.Where("dataset_id IN (SELECT id FROM datasets WHERE hash = ?)", filter.DatasetHash)
	}
	if filter.Strangers != nil {
		query = query.Where("strangers = ?", *filter.Strangers)
	}
	if filter.Precision != "" {
		query = inPrecision(query, filter.Precision)
	}
	if len(filter.IDs) > 0 {
		query = query.Where("id IN ?", filter.IDs)
	}
	if len(filter.Statuses) > 0 {
		query = query.Where("status IN ?", filter.Statuses)
	}
	query, err := c.search(ctx, query, filter.Query)
	if err != nil {
		return nil, err
	}
	if filter.LatestDone {
		ranked := query.Where("status = ?", Done).
			Select("id, ROW_NUMBER() OVER (PARTITION BY version_id, dataset_id ORDER BY " + reducedInSQL + ", created_at DESC) AS place")
		query = c.read(ctx).Model(&Run{}).Where("id IN (SELECT id FROM (?) AS ranked WHERE place = 1)", ranked)
	}
	return query.Session(&gorm.Session{}), nil
}

// sortOrder puts undefined figures last, whichever way the list is sorted.
func sortOrder(sort string) (string, error) {
	if sort == "" {
		return "created_at DESC", nil
	}
	name, descending := strings.CutPrefix(sort, "-")
	column, known := sortColumns[name]
	if slices.Contains(metrics.AllKeys, metrics.Key(name)) {
		column, known = figureColumn(metrics.Key(name)), true
	}
	if !known {
		return "", fault.Invalid.Errorf("cannot sort by %q: choose started, name, dataset, status or a figure (%s)", name, figureNames())
	}
	if descending {
		return column + " DESC NULLS LAST, created_at DESC", nil
	}
	return column + " NULLS LAST, created_at", nil
}

func figureNames() string {
	names := make([]string, len(metrics.AllKeys))
	for i, key := range metrics.AllKeys {
		names[i] = string(key)
	}
	return strings.Join(names, ", ")
}

// FindRunsToReuse returns, for each dataset that shares a part with this run's, a finished run that was scored alike:
// the one with the most strangers, since those include any smaller draw.
func (c *Catalog) FindRunsToReuse(ctx context.Context, run *Run, scoringKey string) (found []Run, err error) {
	err = c.read(ctx).Preload("Dataset").Where(`id IN (
		SELECT (SELECT id FROM runs WHERE dataset_id = theirs.dataset_id AND scoring_key = ? AND status = ? ORDER BY strangers DESC LIMIT 1)
		FROM dataset_parts ours JOIN dataset_parts theirs ON theirs.hash = ours.hash WHERE ours.dataset_id = ?)`,
		scoringKey, Done, run.DatasetID).Order("created_at").Find(&found).Error
	return found, err
}

// FindStrangerCounts returns the numbers of strangers among a dataset's finished runs, the one that most versions have first.
func (c *Catalog) FindStrangerCounts(ctx context.Context, datasetID string) (numbers []int, err error) {
	err = c.read(ctx).Model(&Run{}).Where("dataset_id = ? AND status = ? AND archived = ?", datasetID, Done, false).
		Group("strangers").Order("COUNT(DISTINCT version_id) DESC, strangers DESC").Pluck("strangers", &numbers).Error
	return numbers, err
}
