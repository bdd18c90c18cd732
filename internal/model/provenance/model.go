// Package provenance holds what a run records of its model and of how it was scored, so that a report needs neither.
// The JSON keys are stored, and so are fixed.
package provenance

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
