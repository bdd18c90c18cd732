package scorer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"parascope/internal/base/fault"
	"parascope/internal/dataset/tabular"
	"parascope/internal/model/provenance"
)

// Kind is one way of coming by scores. The rest of the program asks a kind what it can do, and never which one it is.
type Kind struct {
	// Name is stored with each version, where the API calls it the runner.
	Name string
	// Prefix begins the value of --model, and Placeholder stands for the rest in a command that a page shows,
	// where that is a file that only the user has. The kind without a prefix takes every other value.
	Prefix, Placeholder string
	// Summary describes a version in a few words. If it is empty, the version's own description does.
	Summary string

	// BuiltIn says that there is one version, which is not trained, and cannot be changed or deleted.
	BuiltIn bool
	// HasWeights says that a version is a stored folder, which a child process loads on a device of the run's choice.
	HasWeights bool
	// ScoredElsewhere says that the server cannot start it: a run arrives with its scores.
	ScoredElsewhere bool
	// Remote says that a version is a name at a service, which may charge for each answer. Its scorer is a Reviewer.
	Remote bool
	// AnyScale says that its scores may lie outside 0 to 1, up to MaxScore either way.
	AnyScale bool

	// WhyOnlyFP32 says why a model in this format cannot be scored in int8 or fp16, or nothing if it can.
	// Nil means that none can.
	WhyOnlyFP32 func(format string) string
	// Traits says what the scores of a model that is read in this way mean. Nil claims nothing.
	Traits func(provenance.Description, provenance.Options) provenance.Traits
	// Open reads and checks a model, without loading it.
	Open func(Source) (*Model, error)
}

// MaxScore bounds a score on any scale, so that sums and differences of scores stay finite.
const MaxScore = 1e15

// Source says where a model is, and how to read it.
type Source struct {
	// Location is the folder of a kind with weights, and otherwise what follows the prefix.
	Location string
	Options  provenance.Options
	// Table is how to read a Location that is a table file.
	Table tabular.Options
	// Service is for a remote kind.
	Service Service
}

// Model is a model of any kind that is ready to be loaded.
type Model struct {
	// Start loads it. ctx bounds only the start, and the caller closes the scorer.
	Start func(ctx context.Context, config Config) (Scorer, error)

	// Estimate is set by a remote kind. It says what scoring would ask of the service, and sends nothing.
	Estimate func(ctx context.Context, sentences []string, inputs []Input) (provenance.Usage, error)

	// These are set by a kind with weights.
	Description *provenance.Description
	Options     provenance.Options
	Hash        func() (string, error)
}

// Ready is the model of a scorer that needs no loading.
func Ready(s Scorer) *Model {
	return &Model{Start: func(context.Context, Config) (Scorer, error) { return s, nil }}
}

var kinds []*Kind

// Register adds a kind while the program starts.
func Register(kind *Kind) *Kind {
	kinds = append(kinds, kind)
	return kind
}

// KindNamed returns the kind of a stored version. One that this program lacks can be shown, but not opened.
func KindNamed(name string) *Kind {
	for _, kind := range kinds {
		if kind.Name == name {
			return kind
		}
	}
	return &Kind{Name: name, Summary: name, Open: func(Source) (*Model, error) {
		return nil, fmt.Errorf("this program has no kind of scorer named %q: upgrade it", name)
	}}
}

// ParseModel splits a value of --model into its kind and what follows the kind's prefix.
func ParseModel(text string) (kind *Kind, location string) {
	for _, each := range kinds {
		rest, found := strings.CutPrefix(text, each.Prefix)
		if found && (rest == "" || !each.BuiltIn) && (kind == nil || len(each.Prefix) > len(kind.Prefix)) {
			kind, location = each, rest
		}
	}
	return kind, location
}

// IsLocal says that the program scores it by itself, so that a further input costs only time.
func (k *Kind) IsLocal() bool { return !k.Remote && !k.ScoredElsewhere }

// TraitsOf takes a model's description and options, which a kind without weights may lack.
func (k *Kind) TraitsOf(m *Model) provenance.Traits {
	if k.Traits == nil {
		return provenance.Traits{}
	}
	m = cmp.Or(m, &Model{})
	return k.Traits(*cmp.Or(m.Description, &provenance.Description{}), m.Options)
}

// CheckPrecision refuses int8 and fp16 for a model that has no such arithmetic.
func (k *Kind) CheckPrecision(precision, modelName, format string) error {
	if precision == PrecisionFP32 || !slices.Contains(Precisions, precision) {
		return nil
	}
	reason := "it has no weights to round"
	if k.WhyOnlyFP32 != nil {
		reason = k.WhyOnlyFP32(format)
	}
	if reason == "" {
		return nil
	}
	return fault.Invalid.Errorf("%s cannot be scored in %s, since %s: choose fp32", modelName, precision, reason)
}

// MissingError lists the inputs that have no score.
type MissingError struct {
	Sentences []string
	Inputs    []Input
}

func (e MissingError) Error() string {
	return fmt.Sprintf("no score was recorded for %q with %q", e.Sentences[e.Inputs[0].A], e.Sentences[e.Inputs[0].B])
}
