package model

// Kind says how a model turns two sentences into a score.
type Kind string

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

// Options are the user's choices about a model. They are stored with a model version, so the JSON keys are fixed.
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

// QuestionKind says which option answers a Question.
type QuestionKind string

// The questions that Open may ask.
const (
	QuestionLabel  QuestionKind = "label"   // answered by Options.PositiveLabel
	QuestionRange  QuestionKind = "range"   // answered by Options.ScoreRange
	QuestionNoHead QuestionKind = "no_head" // answered by Options.Kind = BiEncoder
)

// Question is the error of Open for a sound model that cannot be scored until the user makes a choice.
type Question struct {
	Kind   QuestionKind `json:"kind"`
	Text   string       `json:"text"` // names no flag, so it suits a page
	Flag   string       `json:"flag"` // how to answer on the command line
	Labels []string     `json:"labels,omitempty"`
}

func (q *Question) Error() string { return q.Text + " " + q.Flag }
