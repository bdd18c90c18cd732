package model

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// chooseKind decides what the model is, and sets its readout to match.
func (m *Model) chooseKind(cfg *config, s *sentenceSettings) error {
	// A CrossEncoder may have a modules.json too, and its head may even be made of Pooling and Dense modules.
	headInModules := s.pooling != nil && s.ModelType == "CrossEncoder"
	kind := m.network.naturalKind()
	switch {
	case headInModules, s.answers != nil:
		kind = CrossEncoder
	case s.pooling != nil:
		kind = BiEncoder
	}
	m.Description.Kind = cmp.Or(m.Options.Kind, kind, CrossEncoder)
	if m.Description.Kind == BiEncoder {
		if headInModules {
			s.steps = nil
		}
		return m.readAsBiEncoder(cfg, s)
	}

	var logits int
	var err error
	if headInModules && m.network.naturalKind() != CrossEncoder {
		err = m.usePooling(s)
		logits = s.width(m.network.size().hidden)
	} else {
		logits, err = m.network.useHead(m, s)
	}
	if err != nil {
		return err
	}
	// A lone logit is often trained on differences of scores, which leave its bias at zero.
	if e, ok := m.network.(*encoder); ok && logits > 1 && e.headLooksUntrained(m.Readout.Steps) {
		m.warn("The classifier's bias is exactly zero, as it is before training. If this model was never fine-tuned, " +
			"its scores mean nothing.")
	}
	if err := m.chooseScoreRule(cfg, s, logits); err != nil {
		return err
	}
	m.chooseOrders()
	return nil
}

// chooseOrders scores an NLI model both ways, since two sentences are paraphrases when each entails the other.
func (m *Model) chooseOrders() {
	d, orders := &m.Description, m.Options.BothOrders
	if orders == "" && slices.Contains(entailmentNames, plainName(d.PositiveLabel)) {
		orders = Lower
	}
	if how := map[string]string{Lower: "lower", Mean: "mean"}[orders]; how != "" {
		d.BothOrders, d.ScoreRule = orders, d.ScoreRule+", the "+how+" of the two orders"
	}
}

func noHead(cfg *config) error {
	what := "This checkpoint"
	if len(cfg.Architectures) > 0 && !cfg.saysClassifier() {
		what += ", a " + cfg.Architectures[0] + ","
	}
	return &Question{
		Kind: QuestionNoHead,
		Text: what + " has no trained head that classifies a pair, so it cannot be a cross-encoder. " +
			"It can be a bi-encoder, which scores a pair by the cosine of its two embeddings.",
		Flag: "Pass --kind bi-encoder to use it so.",
	}
}

func (m *Model) readAsBiEncoder(cfg *config, s *sentenceSettings) error {
	if m.Options.PositiveLabel != "" || m.Options.ScoreRange != nil {
		return errors.New("this model is read as a bi-encoder, whose score is a cosine, " +
			"so it takes no positive label and no score range. Leave them out")
	}
	if cmp.Or(m.Options.BothOrders, None) != None {
		return errors.New("this model is read as a bi-encoder, which gives both orders one score already. " +
			"Leave out the choice of both orders")
	}
	assumed := s.pooling == nil
	taken := "their mean"
	if assumed {
		s.pooling = []string{poolMean}
	}
	if assumed && cfg.Causal && cfg.saysGenerator() {
		s.pooling, taken = []string{poolLast}, "the last"
	}
	if err := m.usePooling(s); err != nil {
		return err
	}
	if assumed && m.Readout.Pooling != nil {
		m.warn("The model does not say how to pool its token embeddings, so %s is taken, "+
			"as sentence-transformers would.", taken)
	}
	// Between vectors of length 1, the dot product is the cosine, and the Euclidean distance ranks as it does.
	unit := len(s.steps) > 0 && s.steps[len(s.steps)-1].Kind == stepNormalize && s.TruncateDim == 0
	if cmp.Or(s.Similarity, "cosine") != "cosine" && (!unit || s.Similarity == "manhattan") {
		doubt := fmt.Sprintf("The model is meant for %s similarity, but pairs are scored by cosine.", s.Similarity)
		if m.Options.Kind == "" {
			return &Question{
				Kind: QuestionCosine, Flag: "Pass --kind bi-encoder to do so.",
				Text: doubt + " That can rank them differently. Score it by cosine all the same?",
			}
		}
		m.warn("%s", doubt)
	}
	m.Readout.KeepDims = s.TruncateDim
	m.Description.ScoreRule = "cosine of the two embeddings, clamped to [0, 1]"
	return nil
}

func (m *Model) usePooling(s *sentenceSettings) error {
	pooled, err := m.network.useEmbeddings(s)
	if err != nil {
		return err
	}
	if m.Text.prompt != "" && s.unpooledPrompt {
		// What these modes make of it has changed between releases of sentence-transformers.
		if pooled || s.ModelType == "CrossEncoder" || slices.Contains(s.pooling, poolFirst) ||
			slices.Contains(s.pooling, poolWeighted) {
			return unsupportedSetting("the Pooling module", "include_prompt", "false with this pooling")
		}
		m.Readout.Skip = m.Text.tokenizer.PromptLength(m.Text.tokens(m.Text.prompt))
	}
	if pooled {
		m.Description.Pooling = "inside the graph"
		return nil
	}
	m.Readout.Pooling, m.Readout.Steps = s.pooling, s.steps
	m.Description.Pooling = strings.Join(s.pooling, " + ")
	for _, step := range s.steps {
		m.Description.Pooling += ", " + strings.ToLower(step.Kind)
		if step.Kind == stepDense {
			m.Description.Pooling += fmt.Sprintf(" to %d", step.Out)
		}
	}
	return s.checkWidths(m.network.size().hidden)
}
