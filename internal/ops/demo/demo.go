// Package demo fills a data directory with something to look at: the sample dataset, scored by bag of words
// and by a small public model, and a simulated crowd study.
package demo

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"parascope/data"
	"parascope/internal/crowd/importer"
	"parascope/internal/crowd/studies"
	"parascope/internal/dataset"
	"parascope/internal/evaluator"
	"parascope/internal/model"
	"parascope/internal/runs"
	"parascope/internal/runs/intake"
)

// The demo's model has two versions, so that there is something to compare. The first is a bi-encoder. The second is a
// cross-encoder, whose verdicts can flip: one for paraphrases if that can be had, and otherwise a reranker.
const (
	modelName      = "Demo model"
	biEncoder      = "sentence-transformers/all-MiniLM-L6-v2"
	preferredModel = "cross-encoder/quora-distilroberta-base"
	fallbackModel  = "cross-encoder/ms-marco-MiniLM-L6-v2"
)

// trainedOn holds the families that a model's publisher names. The bi-encoder was trained on too many to list.
var trainedOn = map[string]string{preferredModel: "QQP", fallbackModel: "MS MARCO"}

// Notice tells visitors what the demo is doing, or what it could not do.
type Notice struct {
	Working bool
	Step    intake.Step
}

// Demo sets up the sample. Whatever an earlier start set up is left as it is.
type Demo struct {
	Catalog *runs.Catalog
	Queue   *evaluator.Queue
	Intake  *intake.Intake

	sample *runs.Dataset
	notice atomic.Pointer[Notice]
}

// Notice returns what there is to tell, or nil.
func (d *Demo) Notice() *Notice { return d.notice.Load() }

// Seed adds the sample study and dataset, and starts bag of words on the latter. It needs no network.
func (d *Demo) Seed(ctx context.Context) (err error) {
	if d.sample, err = d.addSample(ctx); err != nil {
		return fmt.Errorf("adding the sample dataset: %w", err)
	}
	if err := d.addStudy(ctx); err != nil {
		return fmt.Errorf("adding the sample study: %w", err)
	}
	d.working(intake.Step{Text: "Looking for the demo's model"})
	return d.runOnce(ctx, runs.BagOfWordsID)
}

// AddModel fetches the two versions and starts them on the sample. It follows Seed, and may take minutes.
func (d *Demo) AddModel(ctx context.Context) (err error) {
	for _, choices := range [][]string{{biEncoder}, {preferredModel, fallbackModel}} {
		version, failure := d.findOrAdd(ctx, choices)
		if failure == nil {
			failure = d.runOnce(ctx, version.ID)
		}
		err = cmp.Or(err, failure)
	}
	if d.notice.Store(nil); err != nil {
		d.notice.Store(
			&Notice{Step: intake.Step{Text: fmt.Sprintf("The demo lacks a model that could not be added: %v", err)}},
		)
	}
	return err
}

func (d *Demo) working(step intake.Step) { d.notice.Store(&Notice{Working: true, Step: step}) }

func (d *Demo) addSample(ctx context.Context) (*runs.Dataset, error) {
	var sample *dataset.Dataset
	err := d.withFile("sample.tsv", data.Sample, func(path string) (err error) {
		sample, err = dataset.ReadFile(path, dataset.Options{})
		return err
	})
	if err != nil {
		return nil, err
	}
	stored, err := d.Catalog.FindDatasets(ctx)
	if err != nil {
		return nil, err
	}
	hash := sample.Hash()
	if at := slices.IndexFunc(stored, func(other runs.Dataset) bool {
		return other.Hash == hash || other.Name == data.SampleName
	}); at >= 0 {
		return &stored[at], nil
	}
	return d.Catalog.CreateDataset(ctx, runs.DatasetDetails{Name: data.SampleName, Family: data.SampleFamily},
		"bundled sample.tsv", sample)
}

// findOrAdd takes the first of some models that an earlier start added, or that can be added now.
func (d *Demo) findOrAdd(ctx context.Context, repos []string) (version *runs.Version, err error) {
	stored, err := d.Catalog.FindVersions(ctx, runs.VersionFilter{})
	if err != nil {
		return nil, err
	}
	for _, version := range slices.Backward(stored) {
		if repo, _, _ := strings.Cut(strings.TrimPrefix(version.Source, "hf:"), "@"); slices.Contains(repos, repo) {
			return &version, nil
		}
	}
	for _, repo := range repos {
		if version, err = d.addFromHub(ctx, repo); err == nil {
			break
		}
	}
	return version, err
}

func (d *Demo) addFromHub(ctx context.Context, repo string) (*runs.Version, error) {
	folder, err := d.Intake.FetchModel(ctx, repo, d.working)
	if err != nil {
		return nil, err
	}
	opened, probes, err := d.Intake.Try(ctx, folder, model.Options{}, d.working)
	if err != nil {
		return nil, err
	}
	return d.Catalog.CreateVersion(ctx,
		runs.NewVersion{Name: modelName, Notes: repo, TrainedOn: trainedOn[repo], Source: folder.Source}, opened, probes)
}

func (d *Demo) runOnce(ctx context.Context, versionID string) error {
	_, earlier, err := d.Catalog.FindRuns(ctx,
		runs.RunFilter{VersionID: versionID, DatasetID: d.sample.ID, WithArchived: true, Limit: 1})
	if err != nil || earlier > 0 {
		return err
	}
	_, err = d.Queue.Submit(ctx, []string{versionID}, []string{d.sample.ID}, runs.Settings{})
	return err
}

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
