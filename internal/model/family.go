package model

import (
	"cmp"
	"slices"

	"parascope/internal/base/prose"
)

// family is all that is particular to an architecture that we read from safetensors: how it names its weights, and the
// few ways in which it differs from BERT.
type family struct {
	modelType string // as in config.json
	name      string
	prefix    string // of the encoder's weights, in a checkpoint that has a head
	layer     layerNames
	head      headNames

	tokenTypes   bool // adds an embedding for the sentence that a token belongs to
	relativeBias bool // biases attention by the distance between tokens
	projection   bool // may have embeddings narrower than its layers

	adaptConfig   func(*config)       // moves settings of its own to BERT's keys, if set
	firstPosition func(*config) int32 // is 0 if not set

	// own, if set, returns the default settings of a family whose layers are not BERT's. It is described in its own file.
	own func() architecture
	// pairTemplate is set for a family that can answer yes or no. It is used where the model's own has no place for a
	// pair.
	pairTemplate string
}

// architecture is a family's own settings, as decoded from config.json.
type architecture interface {
	// adapt moves the settings to BERT's keys, and says why the network cannot be built, if so.
	adapt(*config) error
	// takeLayers fills in the encoder's Weights.
	takeLayers(*encoder)
	// takeHead returns the pooling and the steps that turn the last layer's output into logits.
	takeHead(*encoder) (pooling string, steps []Step)
}

type layerNames struct {
	prefix                                      string // followed by the layer's number
	query, key, value, attentionOut, middleNorm string
	expand, contract, finalNorm                 string
}

// headNames describes a classifier: the first token, a hidden layer, an activation, the logits.
type headNames struct {
	hidden     string
	activation Activation
	logits     string
}

var (
	bertLayer = layerNames{
		"encoder.layer.",
		"attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense",
		"attention.output.LayerNorm",
		"intermediate.dense", "output.dense", "output.LayerNorm",
	}
	mpnetLayer = layerNames{
		"encoder.layer.",
		"attention.attn.q", "attention.attn.k", "attention.attn.v", "attention.attn.o", "attention.LayerNorm",
		"intermediate.dense", "output.dense", "output.LayerNorm",
	}
	distilLayer = layerNames{
		"transformer.layer.",
		"attention.q_lin", "attention.k_lin", "attention.v_lin", "attention.out_lin", "sa_layer_norm",
		"ffn.lin1", "ffn.lin2", "output_layer_norm",
	}
	robertaHead = headNames{"classifier.dense", Tanh, "classifier.out_proj"}
)

var families = []family{
	{
		modelType: "bert", name: "BERT", prefix: "bert.", layer: bertLayer, tokenTypes: true,
		head: headNames{"pooler.dense", Tanh, "classifier"},
	},
	robertaFamily("roberta", "RoBERTa"),
	robertaFamily("xlm-roberta", "XLM-R"),
	robertaFamily("camembert", "CamemBERT"),
	{
		modelType: "distilbert", name: "DistilBERT", prefix: "distilbert.", layer: distilLayer,
		head: headNames{"pre_classifier", ReLU, "classifier"},
		adaptConfig: func(c *config) {
			c.Hidden, c.Layers = cmp.Or(c.Dim, c.Hidden), cmp.Or(c.NLayers, c.Layers)
			c.Heads, c.Intermediate = cmp.Or(c.NHeads, c.Heads), c.HiddenDim
			c.Activation, _ = c.DistilActivation.(string)
			c.Epsilon = defaultEpsilon // transformers fixes it
		},
	},
	{
		modelType: "electra", name: "ELECTRA", prefix: "electra.", layer: bertLayer, tokenTypes: true, projection: true,
		head: headNames{"classifier.dense", GELU, "classifier.out_proj"},
	},
	{
		modelType: "mpnet", name: "MPNet", prefix: "mpnet.", layer: mpnetLayer, head: robertaHead, relativeBias: true,
		firstPosition: func(*config) int32 { return 2 }, // transformers fixes its padding id
	},
	debertaFamily, modernBERTFamily, qwen3Family,
}

func robertaFamily(modelType, name string) family {
	return family{
		modelType: modelType, name: name, prefix: "roberta.", layer: bertLayer, head: robertaHead, tokenTypes: true,
		firstPosition: afterPadding,
	}
}

// robertaLike lists the architectures that run only as exports, and number their positions as RoBERTa does.
var robertaLike = []string{
	"xlm-roberta-xl", "roberta-prelayernorm", "longformer", "data2vec-text", "ibert", "luke", "xmod",
}

func afterPadding(c *config) int32 { return c.PadID + 1 }

// family has no name if we do not read the architecture from safetensors.
func (c *config) family() family {
	for _, f := range families {
		if f.modelType == c.ModelType {
			return f
		}
	}
	if slices.Contains(robertaLike, c.ModelType) {
		return family{firstPosition: afterPadding}
	}
	return family{}
}

func familyNames() string {
	var names []string
	for _, f := range families {
		names = append(names, f.name)
	}
	return prose.And(names)
}

// guessModelType names the architecture of a checkpoint so old that its config does not.
func guessModelType(cfg *config, w *weights) string {
	for _, f := range families {
		if w.has(f.prefix + wordEmbeddings) {
			return f.modelType
		}
	}
	switch {
	case w.has(relativeBiasTable):
		return "mpnet"
	case cfg.TokenTypes == 1:
		return "roberta"
	}
	return "bert"
}
