package runs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"parascope/internal/dataset"
	"parascope/internal/metrics/report"
	"parascope/internal/store"
)

// Dataset is the record of one version of a dataset. Its pairs lie in a file, and never change.
type Dataset struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Family string `json:"family"` // several are joined by " + "
	Source string `json:"source"`
	Hash   string `json:"hash"`
	dataset.Counts
	SeriesID   string    `json:"series_id" doc:"The same for all versions of the dataset"`
	Number     int       `json:"number" doc:"The version, from 1"`
	LastNumber int       `json:"last_number" doc:"The highest number that a version has had"`
	Superseded bool      `json:"superseded" doc:"There is a later version"`
	Revision   *Revision `json:"revision,omitempty" gorm:"serializer:json"`
	NameKey    string    `json:"-"` // unique, and the name unless superseded
	CreatedAt  time.Time `json:"created_at"`
	Author
	InProject
	// Existing is set by CreateDataset when this very dataset was there already.
	Existing bool `json:"existing,omitempty" gorm:"-"`
}

type datasetPart struct {
	Hash, DatasetID string
}

// DatasetDetails are the parts of a dataset that a user may edit.
type DatasetDetails struct {
	Name   string
	Family string // empty takes the name
}

func (d DatasetDetails) clean() (cleaned DatasetDetails, err error) {
	if cleaned.Name, err = CleanName("dataset's name", d.Name); err != nil {
		return cleaned, err
	}
	cleaned.Family, err = cleanFamilies(cmp.Or(report.JoinFamilies(d.Family), cleaned.Name))
	return cleaned, err
}

// CreateDataset stores a dataset. Sending the same pairs again with the same details returns the first record.
func (c *Catalog) CreateDataset(
	ctx context.Context, details DatasetDetails, source string, data *dataset.Dataset,
) (*Dataset, error) {
	made, err := c.prepareDataset(ctx, details, source, data)
	if err == nil {
		err = c.storeDatasets(ctx, made)
	}
	if err != nil {
		return nil, err
	}
	return made.Dataset, nil
}

// newDataset is a dataset about to be stored, unless it is an Existing one.
type newDataset struct {
	*Dataset
	data   *dataset.Dataset
	parts  []datasetPart
	origin *Origin
	// follows is the version before it, and then is more work for the transaction that stores it.
	follows *Dataset
	then    func(Tx, *Dataset) error
}

func (c *Catalog) prepareDataset(
	ctx context.Context, details DatasetDetails, source string, data *dataset.Dataset,
) (*newDataset, error) {
	details, err := details.clean()
	if err != nil {
		return nil, err
	}
	record := &Dataset{
		ID: store.NewID(), Name: details.Name, Family: details.Family, Source: source, Hash: data.Hash(),
		Counts: data.Counts(), Number: 1, LastNumber: 1, InProject: Placed(ctx),
	}
	record.SeriesID = record.ID
	var same Dataset
	found := c.read(ctx).Order("number DESC").Limit(1).
		Find(&same, "name = ? AND family = ? AND hash = ?", record.Name, record.Family, record.Hash)
	if found.Error != nil || found.RowsAffected > 0 {
		same.Existing = true
		return &newDataset{Dataset: &same}, found.Error
	}
	return &newDataset{Dataset: record, data: data, parts: partsOf(record, data)}, nil
}

// storeDatasets stores all of them or none.
func (c *Catalog) storeDatasets(ctx context.Context, all ...*newDataset) (err error) {
	all = slices.DeleteFunc(slices.Clone(all), func(made *newDataset) bool { return made.Existing })
	defer func() {
		for _, made := range all {
			if err != nil {
				err = errors.Join(err, c.store.Discard(store.DatasetFiles, made.ID))
			}
		}
	}()
	for _, made := range all {
		if err := c.store.PutFile(store.DatasetFiles, made.ID, made.data.Encode); err != nil {
			return fmt.Errorf("storing the dataset: %w", err)
		}
	}
	return c.Change(ctx, func(tx Tx) error {
		for _, made := range all {
			if err := made.insert(tx); err != nil {
				return err
			}
		}
		return nil
	})
}

func (n *newDataset) insert(tx Tx) error {
	if n.follows != nil {
		if err := n.supersede(tx); err != nil {
			return err
		}
	}
	n.NameKey = n.Name
	if err := tx.Create(n.Dataset).Error; err != nil {
		return ExplainNameTaken(err, "dataset", n.Name)
	}
	switch err := tx.insertNew(&n.parts); {
	case err != nil:
		return err
	case n.origin != nil:
		return tx.Create(&datasetOrigin{n.ID, n.origin}).Error
	case n.then != nil:
		return n.then(tx, n.Dataset)
	}
	return nil
}

func partsOf(record *Dataset, data *dataset.Dataset) []datasetPart {
	parts, rest := []datasetPart{{record.Hash, record.ID}}, data.Pairs
	for _, part := range data.Parts {
		if part.Pairs < len(data.Pairs) {
			alone := dataset.Dataset{Sentences: data.Sentences, Pairs: rest[:part.Pairs]}
			parts, rest = append(parts, datasetPart{alone.Hash(), record.ID}), rest[part.Pairs:]
		}
	}
	return parts
}

// UpdateDataset renames a dataset or changes its family, in all its versions.
func (c *Catalog) UpdateDataset(ctx context.Context, id string, details DatasetDetails) error {
	details, err := details.clean()
	if err != nil {
		return err
	}
	return c.Change(ctx, func(tx Tx) error {
		record, err := tx.findDataset(id)
		if err != nil {
			return err
		}
		if err := tx.series(record.SeriesID).Updates(&Dataset{Name: details.Name, Family: details.Family}).Error; err != nil {
			return err
		}
		return ExplainNameTaken(tx.renewName(record.SeriesID), "dataset", details.Name)
	})
}

// FindDataset returns the dataset with this id.
func (c *Catalog) FindDataset(ctx context.Context, id string) (*Dataset, error) {
	return c.read(ctx).findDataset(id)
}

// FindDatasets returns the newest version of every dataset, the newest first. It includes the earlier versions with
// these ids, so that a form can offer what is chosen already.
func (c *Catalog) FindDatasets(ctx context.Context, also ...string) ([]Dataset, error) {
	return store.All[Dataset](c.read(ctx).Where("NOT superseded OR id IN ?", also).Order("created_at DESC"))
}

// FindDatasetsByHash returns the datasets that hold exactly these pairs, the oldest first.
func (c *Catalog) FindDatasetsByHash(ctx context.Context, hash string) ([]Dataset, error) {
	return store.All[Dataset](c.read(ctx).Where("hash = ?", hash).Order("created_at"))
}

func (c *Catalog) readDataset(ctx context.Context, id string) (record *Dataset, data *dataset.Dataset, err error) {
	if record, err = c.FindDataset(ctx, id); err == nil {
		data, err = c.LoadDataset(record)
	}
	return record, data, err
}

// LoadDataset reads a dataset's pairs.
func (c *Catalog) LoadDataset(record *Dataset) (*dataset.Dataset, error) {
	// Callers share what one of them loads, so no one caller's context may end the download.
	path, err := c.store.Fetch(context.Background(), store.DatasetFiles, record.ID)
	if err != nil {
		return nil, fmt.Errorf("fetching the dataset %q: %w", record.Name, err)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("reading the dataset %q: %w", record.Name, err)
	}
	defer file.Close()
	data, err := dataset.Decode(file)
	if err != nil {
		return nil, fmt.Errorf("reading the dataset %q: %w", record.Name, err)
	}
	return data, nil
}
