package model

import (
	"fmt"
	"slices"
	"strconv"

	"parascope/internal/model/safetensors"
)

const (
	wordEmbeddings    = "embeddings.word_embeddings.weight"
	relativeBiasTable = "encoder.relative_attention_bias.weight"
	relativeBuckets   = 32
)

// encoder is a BERT-like network whose graph we build from safetensors.
type encoder struct {
	cfg     *config
	family  family
	weights *weights

	words, positions, tokenTypes safetensors.Tensor
	embeddingNorm                Affine
	projection                   *Affine // from narrower embeddings to the hidden size
	relativeBias                 safetensors.Tensor
	layers                       []Layer
	head                         *Head

	firstTokenOnly bool // nothing reads the last layer's other tokens
}

func openEncoder(f *folder, cfg *config, file string) (*encoder, error) {
	w, err := readWeights(f, file)
	if err != nil {
		return nil, err
	}
	if cfg.ModelType == "" {
		cfg.ModelType = guessModelType(cfg, w)
	}
	e := &encoder{cfg: cfg, family: families[cfg.ModelType], weights: w}
	if err := checkDimensions(cfg); err != nil {
		return nil, err
	}
	if err := w.dropPrefix(e.family.prefix); err != nil {
		return nil, err
	}
	e.takeEmbeddings()
	for i := 0; i < cfg.Layers && w.err == nil; i++ {
		e.layers = append(e.layers, e.takeLayer(i))
	}
	if w.err != nil {
		return nil, w.err
	}
	if first := int(cfg.firstPosition()); first < 0 || first >= rows(e.positions) {
		return nil, fmt.Errorf("%s: pad_token_id is %d, which leaves none of the model's %d positions. Correct it",
			configFile, first-1, rows(e.positions))
	}
	return e, w.checkAllTaken()
}

func checkDimensions(cfg *config) error {
	for _, d := range []struct {
		key   string
		value int
	}{
		{"hidden_size", cfg.Hidden}, {"num_hidden_layers", cfg.Layers},
		{"num_attention_heads", cfg.Heads}, {"intermediate_size", cfg.Intermediate},
	} {
		if d.value <= 0 {
			return fmt.Errorf("%s gives no positive %s. Use the %[1]s that was saved with these weights", configFile, d.key)
		}
	}
	if cfg.Hidden%cfg.Heads != 0 {
		return fmt.Errorf("%s: hidden_size %d is no multiple of num_attention_heads %d. Correct it",
			configFile, cfg.Hidden, cfg.Heads)
	}
	if cfg.epsilon() < 0 {
		return fmt.Errorf("%s: layer_norm_eps is negative. Correct it", configFile)
	}
	return nil
}

func (e *encoder) takeEmbeddings() {
	w, width := e.weights, e.cfg.Hidden
	if e.cfg.ModelType == "electra" && w.has("embeddings_project.weight") {
		projection := w.linear("embeddings_project", e.cfg.Hidden, anySize)
		e.projection, width = &projection, int(projection.Weight.Shape[1])
	}
	e.words = w.take(wordEmbeddings, anySize, width)
	e.positions = w.take("embeddings.position_embeddings.weight", anySize, width)
	if e.family.tokenTypes {
		e.tokenTypes = w.take("embeddings.token_type_embeddings.weight", anySize, width)
	}
	e.embeddingNorm = w.norm("embeddings.LayerNorm", width)
	if e.family.relativeBias {
		e.relativeBias = w.take(relativeBiasTable, relativeBuckets, e.cfg.Heads)
	}
}

func (e *encoder) takeLayer(index int) Layer {
	w, names, hidden := e.weights, e.family.layer, e.cfg.Hidden
	prefix := names.prefix + strconv.Itoa(index) + "."
	return Layer{
		Query:        w.linear(prefix+names.query, hidden, hidden),
		Key:          w.linear(prefix+names.key, hidden, hidden),
		Value:        w.linear(prefix+names.value, hidden, hidden),
		AttentionOut: w.linear(prefix+names.attentionOut, hidden, hidden),
		MiddleNorm:   w.norm(prefix+names.middleNorm, hidden),
		Expand:       w.linear(prefix+names.expand, e.cfg.Intermediate, hidden),
		Contract:     w.linear(prefix+names.contract, hidden, e.cfg.Intermediate),
		FinalNorm:    w.norm(prefix+names.finalNorm, hidden),
	}
}

// hasHead is false for a tagger too, which also calls its last layer "classifier".
func (e *encoder) hasHead() bool {
	return e.weights.has(e.family.head.logits+".weight") && (e.cfg.saysClassifier() || len(e.cfg.Architectures) == 0)
}

func (e *encoder) naturalKind() Kind {
	if e.hasHead() {
		return CrossEncoder
	}
	return ""
}

func (e *encoder) useHead() (int, error) {
	if !e.hasHead() {
		return 0, noHead(e.cfg)
	}
	w, hidden := e.weights, e.cfg.Hidden
	e.head = &Head{
		w.linear(e.family.head.hidden, hidden, hidden), w.linear(e.family.head.logits, anySize, hidden),
		e.family.head.activation,
	}
	e.firstTokenOnly = true
	return rows(e.head.Logits.Weight), w.err
}

// headLooksUntrained reports whether the logits' bias is still all zero, as transformers initializes it.
func (e *encoder) headLooksUntrained() bool {
	return e.head != nil &&
		!slices.ContainsFunc(e.weights.floats(e.head.Logits.Bias), func(v float32) bool { return v != 0 })
}

func (e *encoder) useEmbeddings(s *sentenceSettings) (bool, error) {
	e.firstTokenOnly = slices.Equal(s.pooling, []string{poolFirst})
	return false, nil
}

func (e *encoder) size() size {
	hidden := int64(e.cfg.Hidden)
	s := size{
		vocabulary:      rows(e.words),
		tokenTypes:      rows(e.tokenTypes),
		positions:       rows(e.positions) - int(e.cfg.firstPosition()),
		hidden:          e.cfg.Hidden,
		layers:          e.cfg.Layers,
		layerParameters: int64(e.cfg.Layers) * hidden * (4*hidden + 2*int64(e.cfg.Intermediate)),
	}
	for name := range e.weights.taken {
		s.parameters += e.weights.tensors[name].Elements()
	}
	return s
}
