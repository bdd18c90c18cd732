package model

import (
	"cmp"
	"fmt"
	"slices"
)

var modernBERTFamily = family{
	modelType: "modernbert", name: "ModernBERT", prefix: "model.", head: headNames{logits: "classifier"},
	own: func() architecture {
		return &modernBERT{
			Activation: "gelu", HeadActivation: "gelu", Pooling: poolFirst, Epsilon: 1e-5, Positions: 8192,
			GlobalEvery: 3, LocalSpan: 128, GlobalBase: 160_000, LocalBase: 10_000,
		}
	},
}

const globalLayer, localLayer = "full_attention", "sliding_attention"

// modernBERT has rotary positions, gated layers, and a window on the attention of most layers.
type modernBERT struct {
	Activation     string  `json:"hidden_activation"`
	HeadActivation string  `json:"classifier_activation"`
	Pooling        string  `json:"classifier_pooling"`
	Epsilon        float64 `json:"norm_eps"`
	Positions      int     `json:"max_position_embeddings"`

	NormBias      bool `json:"norm_bias"`
	AttentionBias bool `json:"attention_bias"`
	MLPBias       bool `json:"mlp_bias"`
	HeadBias      bool `json:"classifier_bias"`

	LocalSpan  int               `json:"local_attention"`
	LayerTypes []string          `json:"layer_types"`
	Rotary     map[string]rotary `json:"rope_parameters"`
	// Before transformers 5, these said the same.
	GlobalEvery int     `json:"global_attn_every_n_layers"`
	GlobalBase  float64 `json:"global_rope_theta"`
	LocalBase   float64 `json:"local_rope_theta"`
	Scaling     rotary  `json:"rope_scaling"`
}

func (a *modernBERT) adapt(c *config) error {
	c.Activation, c.Epsilon, c.Positions = a.Activation, a.Epsilon, a.Positions
	unknown := func(kind string) bool { return kind != globalLayer && kind != localLayer }
	switch {
	case a.LayerTypes != nil && len(a.LayerTypes) != c.Layers || slices.ContainsFunc(a.LayerTypes, unknown):
		return unbuilt("layer_types", a.LayerTypes)
	case a.GlobalEvery <= 0:
		return unbuilt("global_attn_every_n_layers", a.GlobalEvery)
	case a.LocalSpan < 2:
		return unbuilt("local_attention", a.LocalSpan)
	case a.Pooling != poolFirst && a.Pooling != poolMean:
		return unbuilt("classifier_pooling", a.Pooling)
	case activations[a.HeadActivation] == "":
		return unbuilt("classifier_activation", a.HeadActivation)
	}
	return cmp.Or(a.rotaryOf(globalLayer).check(), a.rotaryOf(localLayer).check())
}

func (a *modernBERT) rotaryOf(kind string) rotary {
	r, oldBase := a.Rotary[kind], map[string]float64{globalLayer: a.GlobalBase, localLayer: a.LocalBase}[kind]
	r.Type, r.Base = cmp.Or(a.Scaling.Type, a.Scaling.OldType, r.Type), cmp.Or(r.Base, oldBase)
	return r
}

func (a *modernBERT) takeLayers(e *encoder) {
	w, hidden, wide := e.checkpoint, e.Hidden, e.cfg.Intermediate
	e.PreNorm = true
	e.Words = w.table("embeddings.tok_embeddings.weight", hidden)
	e.EmbeddingNorm = w.affine("embeddings.norm", a.NormBias, hidden)
	for i := 0; i < e.cfg.Layers && w.err == nil; i++ {
		layer, nextNorm := fmt.Sprintf("layers.%d.", i), fmt.Sprintf("layers.%d.attn_norm", i+1)
		if i == e.cfg.Layers-1 {
			nextNorm = "final_norm"
		}
		attention := w.affine(layer+"attn.Wqkv", a.AttentionBias, 3*hidden, hidden)
		expansion := w.affine(layer+"mlp.Wi", a.MLPBias, 2*wide, hidden)
		l := Layer{
			Query: attention.rows(0, hidden), Key: attention.rows(hidden, hidden), Value: attention.rows(2*hidden, hidden),
			AttentionOut: w.affine(layer+"attn.Wo", a.AttentionBias, hidden, hidden),
			MiddleNorm:   w.affine(layer+"mlp_norm", a.NormBias, hidden),
			Expand:       expansion.rows(0, wide), Gate: expansion.rows(wide, wide),
			Contract:   w.affine(layer+"mlp.Wo", a.MLPBias, hidden, wide),
			FinalNorm:  w.affine(nextNorm, a.NormBias, hidden),
			RotaryBase: a.rotaryOf(globalLayer).Base,
		}
		if a.LayerTypes == nil && i%a.GlobalEvery != 0 || a.LayerTypes != nil && a.LayerTypes[i] == localLayer {
			l.RotaryBase, l.Window = a.rotaryOf(localLayer).Base, a.LocalSpan/2
		}
		e.Layers = append(e.Layers, l)
	}
}

func (a *modernBERT) takeHead(e *encoder) (string, []Step) {
	w, hidden := e.checkpoint, e.Hidden
	return a.Pooling, []Step{
		w.denseStep(w.affine("head.dense", a.HeadBias, hidden, hidden), activations[a.HeadActivation]),
		w.normStep(w.affine("head.norm", a.NormBias, hidden), a.Epsilon),
		w.denseStep(w.linear("classifier", anySize, hidden), identity),
	}
}
