package runs

import (
	"context"
	"slices"
	"strings"

	"parascope/internal/base/fault"
	"parascope/internal/scorer"

	// Importing a kind of scorer registers it.
	_ "parascope/internal/scorer/bow"
	_ "parascope/internal/scorer/endpoint"
	_ "parascope/internal/scorer/neural"
	_ "parascope/internal/scorer/uploaded"
)

// Scorer returns the version's kind of scorer.
func (v Version) Scorer() *scorer.Kind { return scorer.KindNamed(v.Runner) }

// CreateVersion adds a version of a kind without weights. Its Source is what --model would be.
func (tx Tx) CreateVersion(kind *scorer.Kind, details NewVersion) (*Version, error) {
	version := &Version{Runner: kind.Name}
	return version, tx.addVersion(details, version)
}

// StartVersion loads a version for scoring, and the caller closes the scorer. The kind must not be one that is scored
// elsewhere.
func (c *Catalog) StartVersion(
	ctx context.Context, version *Version, config scorer.Config,
) (_ scorer.Scorer, err error) {
	kind := version.Scorer()
	if kind.Remote {
		return c.startAtService(ctx, version, config)
	}
	source := scorer.Source{Location: strings.TrimPrefix(version.Source, kind.Prefix), Options: version.Options}
	if kind.HasWeights {
		source.Options = version.Options.Pin(version.Description)
		if source.Location, err = c.FetchVersion(ctx, version); err != nil {
			return nil, err
		}
	}
	opened, err := kind.Open(source)
	if err != nil {
		return nil, err
	}
	if was, now := version.Description, opened.Description; kind.HasWeights &&
		(was.ScoreRule != now.ScoreRule || was.Input != now.Input) {
		return nil, fault.Conflict.Errorf("an earlier release read %s differently from its own library, so new scores "+
			"would not match its runs. Save it again under How it scores, on its page", version.Label())
	}
	return opened.Start(ctx, config)
}

// RunnableVersions lists the versions that can be run here, which those scored elsewhere cannot. One at a service
// is only for a run, which has a budget.
func (c *Catalog) RunnableVersions(ctx context.Context, forRun bool) ([]Version, error) {
	versions, err := c.FindVersions(ctx, VersionFilter{})
	return slices.DeleteFunc(versions, func(v Version) bool {
		return v.Scorer().ScoredElsewhere || v.Scorer().Remote && !forRun
	}), err
}
