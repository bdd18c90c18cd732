package runs

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"

	"parascope/internal/base/fault"
	"parascope/internal/model/provenance"
	"parascope/internal/runs/intake"
	"parascope/internal/scorer"
)

// ServiceModel is what a member says of a model at a connection.
type ServiceModel struct {
	Kind      string            `json:"kind" enum:"embeddings,rerank,judge"`
	Model     string            `json:"model" doc:"Its name at the service"`
	Name      string            `json:"name,omitempty" doc:"A name in use gets that model's next version. Default: the model's"`
	Prompt    string            `json:"prompt,omitempty" doc:"A judge's template, or what an embedder gets before each sentence"`
	Examples  string            `json:"examples,omitempty" doc:"The id of a small dataset, whose pairs a judge is shown"`
	TrainedOn string            `json:"trained_on,omitempty"`
	Notes     string            `json:"notes,omitempty"`
	Params    map[string]string `json:"params,omitempty"`
}

// CreateVersionAtService tries a model on a few sentences of our own, and stores it. Sending a version again returns
// the first record.
func (c *Catalog) CreateVersionAtService(ctx context.Context, connectionID string, m ServiceModel) (*Version, error) {
	kind := scorer.KindNamed(m.Kind)
	if !kind.Remote {
		return nil, fault.Invalid.Errorf("%q is no kind of service: choose embeddings, rerank or judge", m.Kind)
	}
	name, badName := CleanName("model's name at the service", m.Model)
	details, err := NewVersion{
		Name: cmp.Or(strings.TrimSpace(m.Name), name), Source: kind.Prefix + name, TrainedOn: m.TrainedOn, Notes: m.Notes,
		Params: m.Params,
	}.Clean()
	if err := cmp.Or(badName, err); err != nil {
		return nil, err
	}
	version := &Version{Runner: kind.Name, Source: details.Source}
	version.Options = provenance.Options{Connection: connectionID, Prompt: strings.ReplaceAll(m.Prompt, "\r\n", "\n")}
	if m.Examples != "" {
		if version.Options.Examples, err = c.examplesIn(ctx, m.Examples); err != nil {
			return nil, err
		}
	}
	opened, _, err := c.OpenAtService(ctx, version, "")
	if err != nil {
		return nil, err
	}
	engine, err := opened.Start(ctx, scorer.Config{})
	if err != nil {
		return nil, err
	}
	defer engine.Close()
	version.Options = opened.Options
	err = c.Change(ctx, func(tx Tx) error {
		var twins []Version
		if err := tx.Preload("Model").Find(&twins, "runner = ? AND source = ?", kind.Name, details.Source).Error; err != nil {
			return err
		}
		at := slices.IndexFunc(twins, func(twin Version) bool {
			return details.addsNothingTo(twin) && reflect.DeepEqual(twin.Options, version.Options)
		})
		if at < 0 {
			return tx.addVersion(details, version)
		}
		version, twins[at].Existing = &twins[at], true
		return nil
	})
	return version, err
}

func (c *Catalog) examplesIn(ctx context.Context, datasetID string) ([]provenance.Example, error) {
	_, data, err := c.readDataset(ctx, datasetID)
	if err != nil {
		return nil, err
	}
	return intake.Examples(data)
}

func (c *Catalog) startAtService(ctx context.Context, version *Version, config scorer.Config) (scorer.Scorer, error) {
	if config.RunID == "" {
		return nil, fault.Invalid.Errorf("%s is at a service, so it scores only in a run, which has a budget",
			version.Label())
	}
	opened, _, err := c.OpenAtService(ctx, version, config.RunID)
	if err != nil {
		return nil, err
	}
	return opened.Start(ctx, config)
}
