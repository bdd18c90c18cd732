package model

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

var qwen3Family = family{
	modelType: "qwen3", name: "Qwen3", prefix: "model.", head: headNames{logits: "score"},
	own: func() architecture {
		return &qwen3{Activation: "silu", Epsilon: 1e-6, Positions: 32768, HeadSize: 128, Base: 10_000, Causal: true}
	},
	// As on the cards of Qwen's rerankers, which were first published with the template of their base model.
	pairTemplate: "<|im_start|>system\nJudge whether the Document meets the requirements based on the Query and the " +
		`Instruct provided. Note that the answer can only be "yes" or "no".<|im_end|>` + "\n<|im_start|>user\n" +
		`<Instruct>: {{ messages | selectattr("role", "eq", "system") | map(attribute="content") | first | ` +
		`default("Given a web search query, retrieve relevant passages that answer the query") }}` + "\n" +
		`<Query>: {{ messages | selectattr("role", "eq", "query") | map(attribute="content") | first }}` + "\n" +
		`<Document>: {{ messages | selectattr("role", "eq", "document") | map(attribute="content") | first }}` +
		"<|im_end|>\n<|im_start|>assistant\n<think>\n\n</think>\n\n\n",
}

// qwen3 is a decoder with rotary positions, gated layers, and heads that share their keys.
type qwen3 struct {
	Activation    string  `json:"hidden_act"`
	Epsilon       float64 `json:"rms_norm_eps"`
	Positions     int     `json:"max_position_embeddings"`
	HeadSize      int     `json:"head_dim"`
	KeyHeads      int     `json:"num_key_value_heads"`
	AttentionBias bool    `json:"attention_bias"`
	Causal        bool    `json:"is_causal"`
	Tied          bool    `json:"tie_word_embeddings"`
	PadID         *int32  `json:"pad_token_id"`

	Slides     bool     `json:"use_sliding_window"`
	LayerTypes []string `json:"layer_types"`
	Rotary     rotary   `json:"rope_parameters"`
	// Before transformers 5, these said the same.
	Base    float64 `json:"rope_theta"`
	Scaling rotary  `json:"rope_scaling"`
}

func (a *qwen3) adapt(c *config) error {
	c.Activation, c.Epsilon, c.Positions, c.HeadSize = a.Activation, a.Epsilon, a.Positions, a.HeadSize
	c.Causal, c.Tied, c.Unread = a.Causal, a.Tied, a.PadID
	a.KeyHeads, a.Rotary = cmp.Or(a.KeyHeads, c.Heads), cmp.Or(a.Scaling, a.Rotary)
	a.Rotary.Base = cmp.Or(a.Rotary.Base, a.Base)
	switch {
	case a.Slides || slices.Contains(a.LayerTypes, localLayer):
		return unbuilt("use_sliding_window", true)
	case a.KeyHeads <= 0 || c.Heads%a.KeyHeads != 0:
		return unbuilt("num_key_value_heads", a.KeyHeads)
	case a.HeadSize <= 0 || a.HeadSize > math.MaxInt16:
		return unbuilt("head_dim", a.HeadSize)
	}
	return a.Rotary.check()
}

func (a *qwen3) takeLayers(e *encoder) {
	w, hidden, wide := e.checkpoint, e.Hidden, e.cfg.Intermediate
	e.PreNorm, e.RawSum, e.RMS, e.Causal, e.KeyHeads = true, true, true, a.Causal, a.KeyHeads
	e.Words, e.EmbeddingNorm = w.table("embed_tokens.weight", hidden), w.affine("layers.0.input_layernorm", false, hidden)
	for i := 0; i < e.cfg.Layers && w.err == nil; i++ {
		layer, nextNorm := fmt.Sprintf("layers.%d.", i), fmt.Sprintf("layers.%d.input_layernorm", i+1)
		if i == e.cfg.Layers-1 {
			nextNorm = "norm"
		}
		e.Layers = append(e.Layers, Layer{
			Query:        w.affine(layer+"self_attn.q_proj", a.AttentionBias, e.Heads*a.HeadSize, hidden),
			Key:          w.affine(layer+"self_attn.k_proj", a.AttentionBias, a.KeyHeads*a.HeadSize, hidden),
			Value:        w.affine(layer+"self_attn.v_proj", a.AttentionBias, a.KeyHeads*a.HeadSize, hidden),
			QueryNorm:    w.affine(layer+"self_attn.q_norm", false, a.HeadSize),
			KeyNorm:      w.affine(layer+"self_attn.k_norm", false, a.HeadSize),
			RotaryBase:   a.Rotary.Base,
			AttentionOut: w.affine(layer+"self_attn.o_proj", a.AttentionBias, hidden, e.Heads*a.HeadSize),
			MiddleNorm:   w.affine(layer+"post_attention_layernorm", false, hidden),
			Expand:       w.affine(layer+"mlp.gate_proj", false, wide, hidden),
			Gate:         w.affine(layer+"mlp.up_proj", false, wide, hidden),
			Contract:     w.affine(layer+"mlp.down_proj", false, hidden, wide),
			FinalNorm:    w.affine(nextNorm, false, hidden),
		})
	}
}

func (a *qwen3) takeHead(e *encoder) (string, []Step) {
	w := e.checkpoint
	return poolLast, []Step{w.denseStep(w.affine("score", false, anySize, e.Hidden), identity)}
}
