package model

import "parascope/internal/model/provenance"

// These are stored with runs and versions, so they are declared where a report can reach them.
type (
	// Kind says how a model turns two sentences into a score.
	Kind = provenance.Kind
	// Options are the user's choices about a model.
	Options = provenance.Options
	// Description is what a model turned out to be.
	Description = provenance.Description
)

// The kinds of model.
const (
	CrossEncoder Kind = "cross-encoder" // reads both sentences at once and gives logits
	BiEncoder    Kind = "bi-encoder"    // embeds each sentence alone; the score is their cosine
)

// The values of Description.Format.
const (
	FormatSafetensors = "safetensors"
	FormatONNX        = "onnx"
)

// The values of Options.BothOrders. None is also the Options.PromptName for no prompt.
const (
	Lower = "min"
	Mean  = "mean"
	None  = "none"
)

// QuestionKind says which option answers a Question.
type QuestionKind string

// The questions that Open may ask.
const (
	QuestionLabel  QuestionKind = "label"   // answered by Options.PositiveLabel
	QuestionRange  QuestionKind = "range"   // answered by Options.ScoreRange
	QuestionNoHead QuestionKind = "no_head" // answered by Options.Kind = BiEncoder
	QuestionCosine QuestionKind = "cosine"  // answered in the same way
)

// Question is the error of Open for a sound model that cannot be scored until the user makes a choice.
type Question struct {
	Kind   QuestionKind `json:"kind"`
	Text   string       `json:"text"` // names no flag, so it suits a page
	Flag   string       `json:"flag"` // how to answer on the command line
	Labels []string     `json:"labels,omitempty"`
}

func (q *Question) Error() string { return q.Text + " " + q.Flag }
