// Package provenance holds what a run records of its model and of how it was scored, so that a report needs neither.
// The JSON keys are stored, and so are fixed.
package provenance

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// Kind says how a model turns two sentences into a score.
type Kind string

// Options are the user's choices about a model.
type Options struct {
	// Kind overrides what the folder says. Empty takes the folder's word.
	Kind Kind `json:"kind,omitempty"`
	// PositiveLabel is the name or index of the label that means "paraphrase". Empty finds it by name.
	PositiveLabel string `json:"positive_label,omitempty"`
	// ScoreRange holds the outputs of a regression head that stand for the scores 0 and 1.
	ScoreRange *[2]float64 `json:"score_range,omitempty"`
	// MaxLength is the number of tokens at which an input is cut. Zero takes the folder's own limit.
	MaxLength int `json:"max_length,omitempty"`
	// ONNXFile is the graph to run, relative to the folder. Empty prefers safetensors, then the plain export.
	ONNXFile string `json:"onnx_file,omitempty"`
	// Prompt is put before the text. Empty takes PromptName's.
	Prompt string `json:"prompt,omitempty"`
	// PromptName is one of the folder's prompts, or "none". Empty takes the folder's default, if it has one.
	PromptName string `json:"prompt_name,omitempty"`
	// BothOrders joins a cross-encoder's scores for the two orders: min, mean or none. Empty is min for an NLI model.
	BothOrders string `json:"both_orders,omitempty"`
	// Examples are what a judge is shown before each pair.
	Examples []Example `json:"examples,omitempty"`
	// Connection is the id of the server's connection to a model's service.
	Connection string `json:"connection,omitempty"`
}

// Description is what a model turned out to be, in a form fit to show and store.
type Description struct {
	Kind          Kind     `json:"kind"`
	Architecture  string   `json:"architecture"`
	Format        string   `json:"format"`
	Labels        []string `json:"labels,omitempty"`
	PositiveLabel string   `json:"positive_label,omitempty"`
	ScoreRule     string   `json:"score_rule"`
	Pooling       string   `json:"pooling,omitempty"`
	MaxLength     int      `json:"max_length"`
	Parameters    int64    `json:"parameters"`
	Tokenizer     string   `json:"tokenizer"`
	Warnings      []string `json:"warnings,omitempty"`

	// Input says how pairs reach the model, where the tokenizer's files alone do not.
	Input      string            `json:"input,omitempty"`
	Prompt     string            `json:"prompt,omitempty"`
	Prompts    map[string]string `json:"prompts,omitempty"`     // those that the folder names
	BothOrders string            `json:"both_orders,omitempty"` // min or mean
}

// PromptNote says which prompt is used, or else which ones could be.
func (d Description) PromptNote() string {
	switch {
	case d.Prompt != "":
		return fmt.Sprintf("The prompt is %q", d.Prompt)
	case len(d.Prompts) > 0:
		return fmt.Sprintf("No prompt is used. --prompt-name takes one of %q", slices.Sorted(maps.Keys(d.Prompts)))
	}
	return ""
}

// Pin returns the options with what was left to the folder settled as described, so that a stored version
// keeps its reading when a default changes.
func (o Options) Pin(d Description) Options {
	o.Kind, o.PositiveLabel = cmp.Or(o.Kind, d.Kind), cmp.Or(o.PositiveLabel, d.PositiveLabel)
	if d.Kind != "" {
		o.BothOrders = cmp.Or(d.BothOrders, "none")
	}
	return o
}

// Traits says what a scorer's scores mean.
type Traits struct {
	// OwnRule says that 0.5 divides yes from no, as it does for a probability and not for a cosine.
	OwnRule bool `json:"own_rule"`
	// Symmetric says that the order of the two sentences cannot change a score.
	Symmetric bool `json:"symmetric"`
	// SelfHighest says that no pair can outscore a sentence with itself, as with a cosine.
	SelfHighest bool `json:"self_highest"`
}
