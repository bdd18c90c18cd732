package studies

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"parascope/internal/base/fault"
	"parascope/internal/base/prose"
	"parascope/internal/crowd/studydata"
	"parascope/internal/runs"
)

// Update holds the changes to a study's details. What is nil stays as it is.
type Update struct {
	Name            *string           `json:"name,omitempty"`
	Notes           *string           `json:"notes,omitempty"`
	Baseline        *string           `json:"baseline,omitempty" doc:"The name of a condition"`
	Factors         map[string]string `json:"factors,omitempty" doc:"By condition, what it changes from the baseline"`
	ExcludedWorkers *[]string         `json:"excluded,omitempty" doc:"Replaces the list of excluded workers"`
}

// Update changes a study's details.
func (c *Catalog) Update(ctx context.Context, id string, update Update) error {
	return c.Change(ctx, id, update.apply)
}

func (update Update) apply(tx Tx) error {
	study, err := tx.Study()
	if err != nil {
		return err
	}
	assign(&study.Name, update.Name)
	assign(&study.Notes, update.Notes)
	assign(&study.Baseline, update.Baseline)
	if err := study.clean(); err != nil {
		return err
	}
	if update.ExcludedWorkers != nil {
		if study.ExcludedWorkers, err = tx.knownWorkers(*update.ExcludedWorkers); err != nil {
			return err
		}
	}
	if err := tx.updateConditions(update); err != nil {
		return err
	}
	err = tx.DB.Select("name", "notes", "baseline", "excluded_workers").Updates(study).Error
	return runs.ExplainNameTaken(err, "study", study.Name)
}

func assign[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

func (tx Tx) updateConditions(update Update) error {
	conditions, err := conditionsOf(tx.DB, tx.StudyID)
	if err != nil {
		return err
	}
	if update.Baseline != nil {
		if _, err := placeOf(conditions, *update.Baseline); err != nil {
			return err
		}
	}
	for name, factor := range update.Factors {
		at, err := placeOf(conditions, name)
		if err != nil {
			return err
		}
		if conditions[at].Factor = ""; strings.TrimSpace(factor) != "" {
			if conditions[at].Factor, err = runs.CleanName("factor of "+name, factor); err != nil {
				return err
			}
		}
	}
	return tx.SetConditions(conditions)
}

func placeOf(conditions []studydata.Condition, name string) (int, error) {
	at := slices.IndexFunc(conditions, func(c studydata.Condition) bool { return c.Name == name })
	if at < 0 {
		return 0, fault.Invalid.Errorf("the study has no condition named %q", name)
	}
	return at, nil
}

func (tx Tx) knownWorkers(workers []string) ([]string, error) {
	var known []string
	err := tx.DB.Table("paraphrases").Where("study_id = ? AND worker <> ''", tx.StudyID).Distinct().
		Pluck("worker", &known).Error
	if err != nil {
		return nil, err
	}
	slices.Sort(known)
	for _, worker := range workers {
		if _, found := slices.BinarySearch(known, worker); !found {
			return nil, fault.Invalid.Errorf("no paraphrase of the study is by the worker %q", worker)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(workers))), nil
}

func (s *Study) clean() (err error) {
	if s.Name, err = runs.CleanName("study's name", s.Name); err != nil {
		return err
	}
	s.Notes = prose.Typed(s.Notes)
	if length := utf8.RuneCountInString(s.Notes); length > runs.MaxNotesLength {
		return fault.Invalid.Errorf("the note has %s characters: shorten it to %s",
			prose.Count(length), prose.Count(runs.MaxNotesLength))
	}
	if !utf8.ValidString(s.Notes) || strings.ContainsRune(s.Notes, 0) {
		return fault.Invalid.Errorf("the note holds bytes that are not text: type it again")
	}
	return nil
}

// Exclusions is a change to the workers that a study leaves out. Including wins over excluding.
type Exclusions struct {
	Exclude, Include []string
	IncludeAll       bool
}

// ChangeExclusions changes the list inside one transaction, so that two people's changes both hold.
func (c *Catalog) ChangeExclusions(ctx context.Context, id string, change Exclusions) error {
	return c.Change(ctx, id, change.apply)
}

func (e Exclusions) apply(tx Tx) error {
	study, err := tx.Study()
	if err != nil {
		return err
	}
	excluded := slices.DeleteFunc(append(study.ExcludedWorkers, e.Exclude...), func(worker string) bool {
		return e.IncludeAll || slices.Contains(e.Include, worker)
	})
	return Update{ExcludedWorkers: &excluded}.apply(tx)
}
