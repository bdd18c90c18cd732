package model

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"strconv"
	"strings"

	"parascope/internal/model/safetensors"
)

// debertaFamily is DeBERTa-v3 too, which differs only in how it was trained.
var debertaFamily = family{
	modelType: "deberta-v2", name: "DeBERTa-v2", prefix: "deberta.", head: headNames{logits: "classifier"},
	layer: layerNames{
		"encoder.layer.",
		"attention.self.query_proj", "attention.self.key_proj", "attention.self.value_proj", "attention.output.dense",
		"attention.output.LayerNorm",
		"intermediate.dense", "output.dense", "output.LayerNorm",
	},
	own: func() architecture {
		return &deberta{
			Epsilon: 1e-7, Positions: 512, Absolute: true, HeadActivation: "gelu", ConvActivation: "tanh", ConvGroups: 1,
		}
	},
}

// deberta has BERT's layers, but its queries and keys also attend to the distance between them.
type deberta struct {
	Epsilon        float64 `json:"layer_norm_eps"`
	Positions      int     `json:"max_position_embeddings"`
	TokenTypes     int     `json:"type_vocab_size"`
	EmbeddingSize  int     `json:"embedding_size"`
	Absolute       bool    `json:"position_biased_input"`
	HeadActivation string  `json:"pooler_hidden_act"`

	Relative   bool   `json:"relative_attention"`
	Terms      any    `json:"pos_att_type"` // "p2c|c2p", or a list
	SharedKeys bool   `json:"share_att_key"`
	Norm       string `json:"norm_rel_ebd"`
	Buckets    int    `json:"position_buckets"`
	Farthest   int    `json:"max_relative_positions"`

	ConvSpan       int    `json:"conv_kernel_size"`
	ConvGroups     int    `json:"conv_groups"`
	ConvActivation string `json:"conv_act"`
}

func (a *deberta) adapt(c *config) error {
	c.Epsilon, c.Positions, c.TokenTypes = a.Epsilon, a.Positions, a.TokenTypes
	switch convolves := a.ConvSpan > 0; {
	case cmp.Or(a.EmbeddingSize, c.Hidden) != c.Hidden:
		return unbuilt("embedding_size", a.EmbeddingSize)
	case activations[a.HeadActivation] == "":
		return unbuilt("pooler_hidden_act", a.HeadActivation)
	case convolves && a.ConvGroups != 1:
		return unbuilt("conv_groups", a.ConvGroups)
	case convolves && a.ConvSpan%2 == 0:
		return unbuilt("conv_kernel_size", a.ConvSpan)
	case convolves && activations[a.ConvActivation] == "":
		return unbuilt("conv_act", a.ConvActivation)
	}
	return nil
}

// has reports whether attention has the term "c2p", from content to position, or "p2c".
func (a *deberta) has(term string) bool {
	return strings.Contains(strings.ToLower(fmt.Sprint(a.Terms)), term)
}

func (a *deberta) takeLayers(e *encoder) {
	w, hidden := e.checkpoint, e.Hidden
	const positions = "embeddings.position_embeddings.weight"
	// Microsoft's checkpoints keep these from pretraining, and transformers passes over them.
	maps.DeleteFunc(w.tensors, func(name string, _ safetensors.Tensor) bool {
		return strings.HasSuffix(name, "_embeddings._weight") || name == positions && !a.Absolute
	})
	e.Words, e.EmbeddingNorm = w.table(wordEmbeddings, hidden), w.norm("embeddings.LayerNorm", hidden)
	if a.Absolute {
		e.Positions = w.table(positions, hidden)
	}
	if a.TokenTypes > 0 {
		e.TokenTypes = w.table("embeddings.token_type_embeddings.weight", hidden)
	}
	a.takeDistances(e)
	if a.ConvSpan > 0 {
		conv := w.affine("encoder.conv.conv", true, hidden, hidden, a.ConvSpan)
		conv.Weight.Shape = []int64{int64(hidden), int64(hidden * a.ConvSpan)}
		e.Convolution = &Convolution{
			conv,
			a.ConvSpan,
			activations[a.ConvActivation],
			w.norm("encoder.conv.LayerNorm", hidden),
		}
	}

	for i := 0; i < e.cfg.Layers && w.err == nil; i++ {
		l := e.takeLayer(i)
		term := func(term, name string, shared Affine) Affine {
			switch {
			case !a.Relative || !a.has(term):
				return Affine{}
			case a.SharedKeys:
				return shared
			}
			return w.linear("encoder.layer."+strconv.Itoa(i)+".attention.self."+name, hidden, hidden)
		}
		l.DistanceKey, l.DistanceQuery = term("c2p", "pos_key_proj", l.Key), term("p2c", "pos_query_proj", l.Query)
		e.Layers = append(e.Layers, l)
	}
}

func (a *deberta) takeDistances(e *encoder) {
	terms := 1
	for _, term := range []string{"c2p", "p2c"} {
		if a.has(term) {
			terms++
		}
	}
	e.Scale = float32(1 / math.Sqrt(float64(terms*e.HeadSize)))

	d := &Distances{Buckets: max(a.Buckets, 0), Farthest: cmp.Or(max(a.Farthest, 0), a.Positions)}
	if strings.Contains(strings.ToLower(a.Norm), "layer_norm") {
		d.Norm = e.checkpoint.norm("encoder.LayerNorm", e.Hidden)
	}
	if a.Relative {
		d.Table = e.checkpoint.take("encoder.rel_embeddings.weight", 2*cmp.Or(d.Buckets, d.Farthest), e.Hidden)
	}
	if a.Relative && terms > 1 {
		e.Distances = d
	}
}

func (a *deberta) takeHead(e *encoder) (string, []Step) {
	w, hidden := e.checkpoint, e.Hidden
	return poolFirst, []Step{
		w.denseStep(w.linear("pooler.dense", hidden, hidden), activations[a.HeadActivation]),
		w.denseStep(w.linear("classifier", anySize, hidden), identity),
	}
}
