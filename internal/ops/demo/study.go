package demo

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"parascope/data"
	"parascope/internal/crowd/importer"
	"parascope/internal/crowd/studies"
)

const studySource = "sample_study.csv"

// addStudy adds the simulated study, unless an earlier start did.
func (d *Demo) addStudy(ctx context.Context) error {
	catalog := studies.NewCatalog(d.Catalog.Store())
	stored, err := catalog.List(ctx)
	if err != nil || slices.ContainsFunc(stored, func(s studies.Study) bool {
		return s.Name == data.SampleStudyName || s.Source == studySource
	}) {
		return err
	}
	return d.withFile(studySource, data.SampleStudy, func(path string) error {
		read, err := importer.Read([]importer.File{{Path: path}}, importer.Options{})
		if err == nil {
			_, err = catalog.Import(ctx,
				studies.Study{Name: data.SampleStudyName, Notes: data.SampleStudyNotes, Simulated: true}, read)
		}
		return err
	})
}

// withFile lends bundled content to a reader of files.
func (d *Demo) withFile(name string, content []byte, read func(path string) error) error {
	temp, err := d.Catalog.Store().TempDir()
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp)
	path := filepath.Join(temp, name)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		return err
	}
	return read(path)
}
