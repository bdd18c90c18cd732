package intake

import (
	"context"
	"path"
	"strings"

	"parascope/internal/dataset"
	"parascope/internal/dataset/tabular"
	"parascope/internal/model/hub"
)

// DatasetFile is a table file on this machine.
type DatasetFile struct {
	Path   string
	Name   string // as the user knows it
	Source string // where it came from
}

// IsHubDataset says whether a name is meant as a file on the hub, and not as a path.
func IsHubDataset(name string) bool {
	return strings.HasPrefix(name, "hf://") || strings.HasPrefix(name, "https://")
}

// FetchDataset downloads hf://datasets/owner/name/path.
func (in *Intake) FetchDataset(ctx context.Context, name string, tell Tell) (DatasetFile, error) {
	ref, err := hub.ParseDatasetFile(name)
	if err != nil {
		return DatasetFile{}, blame(err)
	}
	local, err := in.Hub.DatasetFile(ctx, ref, tell.download(ref))
	// The repository and folder say what "test-00000.parquet" is.
	return DatasetFile{Path: local, Name: path.Base(ref.Repo) + "/" + ref.Path, Source: ref.String()}, blame(err)
}

// ReadDataset reads the pairs of each file, or of all as one if they are aligned. The error may be a *dataset.Question.
func (in *Intake) ReadDataset(files DatasetFiles, opts dataset.Options) ([]*dataset.Dataset, error) {
	opts.Limits = in.Limits
	parts, err := dataset.ReadFiles(files.local(), opts)
	return parts, blame(err)
}

// Sheets lists the tables of a file that has several.
func (in *Intake) Sheets(file DatasetFile, encoding string) []string {
	return dataset.Sheets(file.Path, dataset.Options{Encoding: encoding, Limits: in.Limits})
}

// MayBeAligned reports whether the files are plain text with as many lines each.
func (in *Intake) MayBeAligned(files DatasetFiles) bool {
	return dataset.MayBeAligned(files.local(), dataset.Options{Limits: in.Limits})
}

// DatasetFiles are those of one dataset. There is at least one.
type DatasetFiles []DatasetFile

func (files DatasetFiles) local() (local []dataset.File) {
	for _, file := range files {
		local = append(local, dataset.File{Path: file.Path, Name: file.Name})
	}
	return local
}

// Source says where the files came from.
func (files DatasetFiles) Source() string {
	var sources []string
	for _, file := range files {
		sources = append(sources, file.Source)
	}
	return strings.Join(sources, " + ")
}

// SuggestName returns the file's name without its extensions.
func (f DatasetFile) SuggestName() string { return tabular.Stem(f.Name) }
