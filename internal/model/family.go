package model

// family is how one architecture names its weights, and the few ways in which it differs from BERT.
type family struct {
	name   string
	prefix string // of the encoder's weights, in a checkpoint that has a head
	layer  layerNames
	head   headNames

	tokenTypes   bool // adds an embedding for the sentence that a token belongs to
	relativeBias bool // biases attention by the distance between tokens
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

const familyNames = "BERT, RoBERTa, XLM-R, CamemBERT, DistilBERT, ELECTRA and MPNet"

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

// families is keyed by model_type.
var families = map[string]family{
	"bert": {
		name: "BERT", prefix: "bert.", layer: bertLayer, tokenTypes: true,
		head: headNames{"pooler.dense", Tanh, "classifier"},
	},
	"roberta":     robertaFamily("RoBERTa"),
	"xlm-roberta": robertaFamily("XLM-R"),
	"camembert":   robertaFamily("CamemBERT"),
	"distilbert": {
		name: "DistilBERT", prefix: "distilbert.", layer: distilLayer,
		head: headNames{"pre_classifier", ReLU, "classifier"},
	},
	"electra": {
		name: "ELECTRA", prefix: "electra.", layer: bertLayer, tokenTypes: true,
		head: headNames{"classifier.dense", GELU, "classifier.out_proj"},
	},
	"mpnet": {
		name: "MPNet", prefix: "mpnet.", layer: mpnetLayer, head: robertaHead, relativeBias: true,
	},
}

func robertaFamily(name string) family {
	return family{name: name, prefix: "roberta.", layer: bertLayer, head: robertaHead, tokenTypes: true}
}

// guessModelType names the architecture of a checkpoint so old that its config does not.
func guessModelType(cfg *config, w *weights) string {
	for _, modelType := range []string{"bert", "roberta", "distilbert", "electra", "mpnet"} {
		if w.has(families[modelType].prefix + wordEmbeddings) {
			return modelType
		}
	}
	switch {
	case w.has(relativeBiasTable):
		return "mpnet"
	case cfg.TokenTypes != nil && *cfg.TokenTypes == 1:
		return "roberta"
	}
	return "bert"
}
