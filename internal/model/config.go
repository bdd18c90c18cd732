package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
)

const (
	configFile     = "config.json"
	defaultEpsilon = 1e-12
)

// config is the part of a transformers config.json that bears on scores.
type config struct {
	found  bool
	raw    json.RawMessage
	own    architecture // of a family that has one
	ownErr error        // why that cannot be built

	ModelType     string   `json:"model_type"`
	Architectures []string `json:"architectures"`

	Hidden       int     `json:"hidden_size"`
	Layers       int     `json:"num_hidden_layers"`
	Heads        int     `json:"num_attention_heads"`
	Intermediate int     `json:"intermediate_size"`
	Activation   string  `json:"hidden_act"`
	Epsilon      float64 `json:"layer_norm_eps"`
	Vocabulary   int     `json:"vocab_size"`
	TokenTypes   int     `json:"type_vocab_size"`
	Positions    int     `json:"max_position_embeddings"`
	PadID        int32   `json:"pad_token_id"`

	// These are set only by a family's own settings.
	HeadSize     int    `json:"-"`
	Causal, Tied bool   `json:"-"`
	Unread       *int32 `json:"-"` // a token that a classifier passes over at the end of an input

	// DistilBERT's names for the same things.
	Dim              int `json:"dim"`
	NLayers          int `json:"n_layers"`
	NHeads           int `json:"n_heads"`
	HiddenDim        int `json:"hidden_dim"`
	DistilActivation any `json:"activation"`

	ID2Label         map[string]any `json:"id2label"`
	Label2ID         map[string]any `json:"label2id"`
	NumLabels        int            `json:"num_labels"`
	ProblemType      string         `json:"problem_type"`
	FinetuningTask   string         `json:"finetuning_task"`
	OldScoreFunction string         `json:"sbert_ce_default_activation_function"`
	Sentence         struct {
		ScoreFunction string `json:"activation_fn"`
	} `json:"sentence_transformers"`

	// Options that change the network, and that our graph does not implement.
	PositionType   string         `json:"position_embedding_type"`
	IsDecoder      bool           `json:"is_decoder"`
	CrossAttention bool           `json:"add_cross_attention"`
	PrunedHeads    map[string]any `json:"pruned_heads"`
	Quantization   map[string]any `json:"quantization_config"`
	AutoMap        map[string]any `json:"auto_map"`
}

func readConfig(f *folder, base string) (cfg *config, err error) {
	cfg = &config{Epsilon: defaultEpsilon, PadID: 1, TokenTypes: 2} // for the keys that a file leaves out
	cfg.found, err = f.readJSON(path.Join(base, configFile), cfg, &cfg.raw)
	cfg.normalize()
	return cfg, err
}

// normalize gives old and DistilBERT configs the usual keys.
func (c *config) normalize() {
	if c.ModelType == "" && len(c.Architectures) > 0 {
		class, _, _ := strings.Cut(strings.TrimSuffix(c.Architectures[0], "Model"), "For")
		c.ModelType = strings.Replace(strings.ToLower(class), "xlmroberta", "xlm-roberta", 1)
	}
	if c.ModelType == "" && c.Dim > 0 && c.HiddenDim > 0 {
		c.ModelType = "distilbert"
	}
	if adapt := c.family().adaptConfig; adapt != nil {
		adapt(c)
	}
	if own := c.family().own; own != nil {
		c.own, c.PositionType, c.IsDecoder, c.CrossAttention = own(), "", false, false // which only BERT's kin read
		c.ownErr = cmp.Or(decodeJSON(configFile, c.raw, c.own), c.own.adapt(c))
	}
	c.Activation = cmp.Or(c.Activation, "gelu")
}

// checkBuildable says why we cannot build this network from its weights, if so.
func (c *config) checkBuildable() error {
	switch {
	case c.family().name == "" && c.ModelType != "":
		return fmt.Errorf("the architecture %q is not built from safetensors (%s are)", c.ModelType, familyNames())
	case c.ownErr != nil:
		return c.ownErr
	case c.PositionType != "" && c.PositionType != "absolute":
		return unbuilt("position_embedding_type", fmt.Sprintf("%q", c.PositionType))
	case activations[c.Activation] == "":
		return unbuilt("hidden_act", fmt.Sprintf("%q", c.Activation))
	case c.IsDecoder:
		return unbuilt("is_decoder", true)
	case c.CrossAttention:
		return unbuilt("add_cross_attention", true)
	case len(c.PrunedHeads) > 0:
		return unbuilt("pruned_heads", c.PrunedHeads)
	case len(c.Quantization) > 0:
		return unbuilt("quantization_config", "a quantization scheme")
	case c.AutoMap["AutoModel"] != nil || c.AutoMap["AutoModelForSequenceClassification"] != nil ||
		c.AutoMap["AutoModelForCausalLM"] != nil:
		return unbuilt("auto_map", "code of its own")
	}
	return nil
}

func unbuilt(key string, value any) error {
	return fmt.Errorf("%s sets %s to %v, which is not built from safetensors", configFile, key, value)
}

// rotary is how config.json describes rotary positions. Only the plain kind is built.
type rotary struct {
	Type    string  `json:"rope_type"`
	OldType string  `json:"type"`
	Base    float64 `json:"rope_theta"`
}

func (r rotary) check() error {
	if kind := cmp.Or(r.Type, r.OldType, "default"); kind != "default" {
		return unbuilt("rope_type", fmt.Sprintf("%q", kind))
	}
	if r.Base <= 0 {
		return unbuilt("rope_theta", r.Base)
	}
	return nil
}

// saysGenerator reports whether the config names a class that predicts the next token.
func (c *config) saysGenerator() bool {
	return len(c.Architectures) > 0 && strings.HasSuffix(c.Architectures[0], "ForCausalLM")
}

// saysClassifier reports whether the config names a class that classifies whole sequences.
func (c *config) saysClassifier() bool {
	return slices.ContainsFunc(c.Architectures, func(class string) bool {
		return strings.HasSuffix(class, "ForSequenceClassification")
	})
}

// firstPosition is the position id of the first token.
func (c *config) firstPosition() int32 {
	if first := c.family().firstPosition; first != nil {
		return first(c)
	}
	return 0
}
