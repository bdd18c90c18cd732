package runs

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"parascope/internal/base/fault"
	"parascope/internal/dataset"
	"parascope/internal/metrics/report"
	"parascope/internal/store"
)

// Augmentation asks for a dataset made from others. They are concatenated, then split, and then the
// training side grows.
type Augmentation struct {
	Datasets    []string `json:"datasets" doc:"Their ids, in order"`
	TestCases   int      `json:"test_cases,omitempty" doc:"Add up to this many cases of each built-in behavioural test"`
	Reversed    bool     `json:"reversed,omitempty" doc:"Add each pair in the other order, unless that is there already"`
	Identical   bool     `json:"identical,omitempty" doc:"Add each sentence with itself, as a paraphrase"`
	Split       float64  `json:"split,omitempty" doc:"The share of the pairs to hold out, with no sentence on both sides"`
	Seed        uint64   `json:"seed,omitempty"`
	Name        string   `json:"name,omitempty" doc:"Default: made from the parents' names and the steps"`
	HeldOutName string   `json:"held_out_name,omitempty"`
}

// ConcatenateDatasets stores the pairs of several datasets, in order, as a new one of all their families.
// An empty name is made from theirs.
func (c *Catalog) ConcatenateDatasets(ctx context.Context, name string, ids []string) (*Dataset, error) {
	if len(ids) < 2 {
		return nil, fault.Invalid.Errorf("choose at least two datasets to concatenate")
	}
	joined, _, err := c.AugmentDatasets(ctx, Augmentation{Datasets: ids, Name: name})
	return joined, err
}

// AugmentDatasets stores the result with its origin. heldOut is nil without a split. Asking again
// gives the same records.
func (c *Catalog) AugmentDatasets(ctx context.Context, ask Augmentation) (training, heldOut *Dataset, err error) {
	base, err := c.joinDatasets(ctx, ask.Datasets)
	if err != nil {
		return nil, nil, err
	}
	result, err := base.data.Augment(dataset.Recipe{
		TestCases: ask.TestCases, Reversed: ask.Reversed, Identical: ask.Identical, Split: ask.Split, Seed: ask.Seed,
	})
	if err != nil {
		return nil, nil, fault.Invalid.Errorf("%w", err)
	}
	if len(ask.Datasets) == 1 && result.HeldOut == nil && result.Added() == 0 {
		if ask.TestCases > 0 {
			return nil, nil, fault.Invalid.Errorf("the sentences of %q give no new pair, so there is nothing to add", base.name)
		}
		if ask.Reversed || ask.Identical {
			return nil, nil, fault.Invalid.Errorf("%q has all those pairs already, so there is nothing to add", base.name)
		}
		return nil, nil, fault.Invalid.Errorf("choose something to do: add test cases, reversed or identical pairs, " +
			"hold some out, or pick a second dataset")
	}

	steps, suffix := ask.trainingSteps(result)
	grown, err := c.prepareDerived(ctx, base, ask.Name, suffix, result.Training, steps...)
	if err != nil {
		return nil, nil, err
	}
	if result.HeldOut == nil {
		return grown.Dataset, nil, c.storeDatasets(ctx, grown)
	}
	held, err := c.prepareDerived(ctx, base, ask.HeldOutName, " (held out)", result.HeldOut,
		ask.splitStep(SideHeldOut, len(result.HeldOut.Pairs)))
	if err != nil {
		return nil, nil, err
	}
	if held.Name == grown.Name {
		return nil, nil, fault.Invalid.Errorf("both sides of the split are named %q: give each its own name", held.Name)
	}
	grown.origin.OtherSide, held.origin.OtherSide = new(held.asRelative()), new(grown.asRelative())
	return grown.Dataset, held.Dataset, c.storeDatasets(ctx, grown, held)
}

func (a Augmentation) splitStep(side string, pairs int) Step {
	return Step{Kind: StepSplit, Side: side, Pairs: pairs, Split: a.Split, Seed: &a.Seed}
}

// trainingSteps also returns what they add to a name.
func (a Augmentation) trainingSteps(result dataset.Augmented) (steps []Step, suffix string) {
	if result.HeldOut != nil {
		kept := len(result.Training.Pairs) - result.Added()
		steps, suffix = append(steps, a.splitStep(SideTraining, kept)), " (training side)"
	}
	if a.TestCases > 0 {
		steps = append(steps, Step{Kind: StepTestCases, Pairs: result.TestCases, Each: a.TestCases, Seed: &a.Seed})
		suffix += " + test cases"
	}
	if a.Reversed {
		steps, suffix = append(steps, Step{Kind: StepReversed, Pairs: result.Reversed}), suffix+" + reversed"
	}
	if a.Identical {
		steps, suffix = append(steps, Step{Kind: StepIdentical, Pairs: result.Identical}), suffix+" + identical"
	}
	return steps, suffix
}

// joined is one stored dataset, or several as one.
type joined struct {
	Origin
	name, families string
	data           *dataset.Dataset
}

func (c *Catalog) joinDatasets(ctx context.Context, ids []string) (*joined, error) {
	if len(ids) == 0 {
		return nil, fault.Invalid.Errorf("choose a dataset to start from")
	}
	var (
		base  joined
		parts []*dataset.Dataset
		names []string
	)
	for i, id := range ids {
		record, data, err := c.readDataset(ctx, id)
		if err != nil {
			return nil, err
		}
		if slices.Contains(ids[:i], id) {
			return nil, fault.Invalid.Errorf("%q is listed twice: list each dataset once", record.Label())
		}
		if len(data.Parts) == 1 {
			data.Parts[0].Name = record.Label()
		}
		parts, names = append(parts, data), append(names, record.Label())
		base.Parents = append(base.Parents, record.asRelative())
		base.families = report.JoinFamilies(base.families, record.Family)
	}
	base.name, base.data = strings.Join(names, " + "), dataset.Concat(parts...)
	if len(ids) > 1 {
		base.Steps = []Step{{Kind: StepConcatenate, Pairs: len(base.data.Pairs)}}
	}
	return &base, nil
}

func (c *Catalog) prepareDerived(
	ctx context.Context, base *joined, name, suffix string, data *dataset.Dataset, steps ...Step,
) (made *newDataset, err error) {
	if strings.TrimSpace(name) == "" {
		if name, err = c.freeName(ctx, base, suffix, data.Hash()); err != nil {
			return nil, err
		}
	}
	if made, err = c.prepareDataset(ctx, DatasetDetails{name, base.families}, base.name, data); err != nil {
		return nil, err
	}
	made.origin = &Origin{Parents: base.Parents, Steps: slices.Concat(base.Steps, steps)}
	return made, nil
}

// freeName makes a name that fits and that no other pairs have, as those of another seed may.
func (c *Catalog) freeName(ctx context.Context, base *joined, suffix, hash string) (string, error) {
	for number, mark := 1, ""; ; mark = fmt.Sprintf(" (%d)", number) {
		stem := []rune(base.name)
		if room := MaxNameLength - len(suffix+mark); len(stem) > room {
			stem = append(stem[:room-1], '…')
		}
		name := string(stem) + suffix + mark
		others, err := store.Count(c.read(ctx).Model(&Dataset{}).
			Where("name = ? AND (hash <> ? OR family <> ?)", name, hash, base.families))
		if err != nil || others == 0 {
			return name, err
		}
		number++
	}
}
