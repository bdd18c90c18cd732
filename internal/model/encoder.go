package model

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
)

const (
	wordEmbeddings    = "embeddings.word_embeddings.weight"
	relativeBiasTable = "encoder.relative_attention_bias.weight"
	relativeBuckets   = 32
	// maxPositions bounds the tables of a network whose weights set no limit.
	maxPositions = 1 << 17
)

// encoder is a network that we read from safetensors, and run without an export.
type encoder struct {
	Weights
	cfg          *config
	family       family
	checkpoint   *weights
	biasByBucket []float32 // of a family with relativeBias
}

func openEncoder(f *folder, cfg *config, file string, lora *adapter) (*encoder, error) {
	w, err := readWeights(f, file)
	if err != nil {
		return nil, err
	}
	if cfg.ModelType == "" {
		cfg.ModelType = guessModelType(cfg, w)
	}
	e := &encoder{cfg: cfg, family: cfg.family(), checkpoint: w, Weights: Weights{
		Hidden:        cfg.Hidden,
		Heads:         cfg.Heads,
		Epsilon:       float32(cfg.Epsilon),
		Activation:    activations[cfg.Activation],
		KeyHeads:      cfg.Heads,
		Plain:         cfg.own == nil,
		FirstPosition: cfg.firstPosition(),
		Output:        Output{PerToken: true, Width: cfg.Hidden},
	}}
	if err := checkDimensions(cfg); err != nil {
		return nil, err
	}
	e.HeadSize = cmp.Or(cfg.HeadSize, cfg.Hidden/cfg.Heads)
	e.Scale = float32(1 / math.Sqrt(float64(e.HeadSize)))
	if err := w.dropPrefix(e.family.prefix); err != nil {
		return nil, err
	}
	if lora != nil {
		if err := lora.mergeInto(w, e.family.prefix); err != nil {
			return nil, err
		}
		if lora.Task == "SEQ_CLS" { // config.json may be that of the model without a head
			cfg.Architectures = []string{"PeftModelForSequenceClassification"}
		}
	}
	if e.Plain {
		e.takeEmbeddings()
		for i := 0; i < cfg.Layers && w.err == nil; i++ {
			e.Layers = append(e.Layers, e.takeLayer(i))
		}
	} else {
		cfg.own.takeLayers(e)
	}
	if w.err != nil {
		return nil, w.err
	}
	if e.Layers[0].RotaryBase > 0 && e.HeadSize%2 != 0 {
		return nil, fmt.Errorf("%s gives heads of the odd size %d, which cannot be rotated. Correct it", configFile,
			e.HeadSize)
	}
	if first := int(e.FirstPosition); e.Plain && (first < 0 || first >= rows(e.Positions)) {
		return nil, fmt.Errorf("%s: pad_token_id is %d, which leaves none of the model's %d positions. Correct it",
			configFile, first-1, rows(e.Positions))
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
	if cfg.HeadSize == 0 && cfg.Hidden%cfg.Heads != 0 {
		return fmt.Errorf("%s: hidden_size %d is no multiple of num_attention_heads %d. Correct it",
			configFile, cfg.Hidden, cfg.Heads)
	}
	if cfg.Epsilon < 0 {
		return fmt.Errorf("%s: layer_norm_eps is negative. Correct it", configFile)
	}
	return nil
}

func (e *encoder) takeEmbeddings() {
	w, width := e.checkpoint, e.Hidden
	if e.family.projection && w.has("embeddings_project.weight") {
		projection := w.linear("embeddings_project", e.Hidden, anySize)
		e.Projection, width = &projection, int(projection.Weight.Shape[1])
	}
	e.Words = w.table(wordEmbeddings, width)
	e.Positions = w.table("embeddings.position_embeddings.weight", width)
	if e.family.tokenTypes {
		e.TokenTypes = w.table("embeddings.token_type_embeddings.weight", width)
	}
	e.EmbeddingNorm = w.norm("embeddings.LayerNorm", width)
	if e.family.relativeBias {
		e.biasByBucket = w.floats(w.take(relativeBiasTable, relativeBuckets, e.Heads))
	}
}

func (e *encoder) takeLayer(index int) Layer {
	w, names, hidden := e.checkpoint, e.family.layer, e.Hidden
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
	return e.checkpoint.has(e.family.head.logits+".weight") && (e.cfg.saysClassifier() || len(e.cfg.Architectures) == 0)
}

func (e *encoder) naturalKind() Kind {
	if e.hasHead() || e.canAnswer() {
		return CrossEncoder
	}
	return ""
}

func (e *encoder) useHead(m *Model, s *sentenceSettings) (int, error) {
	switch {
	case s.answers != nil && e.family.pairTemplate == "":
		return 0, fmt.Errorf("%s: LogitScore is not supported for %s. %s", modulesFile, e.family.name, scoreElsewhere)
	case s.answers != nil || e.canAnswer():
		return 1, e.useAnswers(m, s.answers)
	case !e.hasHead():
		return 0, noHead(e.cfg)
	case !e.Plain:
		pooling, steps := e.cfg.own.takeHead(e)
		m.Readout.Pooling, m.Readout.Steps = []string{pooling}, steps
		if e.Causal {
			m.Text.unread = e.cfg.Unread
		}
		return steps[len(steps)-1].Out, e.checkpoint.err
	}
	w, hidden := e.checkpoint, e.Hidden
	e.Head = &Head{
		w.linear(e.family.head.hidden, hidden, hidden), w.linear(e.family.head.logits, anySize, hidden),
		e.family.head.activation,
	}
	e.Output = Output{Width: rows(e.Head.Logits.Weight)}
	return e.Output.Width, w.err
}

// headLooksUntrained reports whether the logits' bias is still all zero, as transformers initializes it.
func (e *encoder) headLooksUntrained(steps []Step) bool {
	var bias []float32
	if e.Head != nil {
		bias = e.checkpoint.floats(e.Head.Logits.Bias)
	} else if len(steps) > 0 {
		bias = steps[len(steps)-1].Bias
	}
	return len(bias) > 0 && !slices.ContainsFunc(bias, func(v float32) bool { return v != 0 })
}

func (e *encoder) useEmbeddings(s *sentenceSettings) (bool, error) {
	e.Output.PerToken = !e.Plain || !slices.Equal(s.pooling, []string{poolFirst})
	return false, nil
}

func (e *encoder) size() size {
	s := size{
		vocabulary: rows(e.Words),
		tokenTypes: rows(e.TokenTypes),
		positions:  rows(e.Positions) - int(e.FirstPosition),
		hidden:     e.Hidden,
		layers:     e.cfg.Layers,
	}
	if !e.Positions.Exists() {
		s.positions = min(max(e.cfg.Positions, 1), maxPositions)
	}
	for _, l := range e.Layers {
		for _, matrix := range []Affine{l.Query, l.Key, l.Value, l.AttentionOut, l.Expand, l.Gate, l.Contract} {
			s.layerParameters += matrix.Weight.Elements()
		}
	}
	for name := range e.checkpoint.taken {
		s.parameters += e.checkpoint.tensors[name].Elements()
	}
	return s
}
