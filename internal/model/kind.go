package model

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

// chooseKind decides what the model is, and sets its readout to match.
func (m *Model) chooseKind(cfg *config, s *sentenceSettings) error {
	// A CrossEncoder may have a modules.json too, and its head may even be made of Pooling and Dense modules.
	headInModules := s.pooling != nil && s.ModelType == "CrossEncoder"
	kind := m.network.naturalKind()
	switch {
	case headInModules:
		kind = CrossEncoder
	case s.pooling != nil:
		kind = BiEncoder
	}
	m.Description.Kind = cmp.Or(m.Options.Kind, kind, CrossEncoder)
	if m.Description.Kind == BiEncoder {
		if headInModules {
			s.steps = nil
		}
		return m.readAsBiEncoder(s)
	}

	if m.Text.prompt != "" {
		return unsupportedSetting(sentenceConfigFile, "default_prompt_name", s.DefaultPrompt+" for a cross-encoder")
	}
	var logits int
	var err error
	if headInModules && m.network.naturalKind() != CrossEncoder {
		err = m.usePooling(s)
		logits = s.width(m.network.size().hidden)
	} else {
		logits, err = m.network.useHead()
	}
	if err != nil {
		return err
	}
	// A lone logit is often trained on differences of scores, which leave its bias at zero.
	if e, ok := m.network.(*encoder); ok && logits > 1 && e.headLooksUntrained() {
		m.warn("The classifier's bias is exactly zero, as it is before training. If this model was never fine-tuned, " +
			"its scores mean nothing.")
	}
	return m.chooseScoreRule(cfg, s, logits)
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

func (m *Model) readAsBiEncoder(s *sentenceSettings) error {
	if m.Options.PositiveLabel != "" || m.Options.ScoreRange != nil {
		return errors.New("this model is read as a bi-encoder, whose score is a cosine, " +
			"so it takes no positive label and no score range. Leave them out")
	}
	if m.Text.prompt != "" && s.unpooledPrompt {
		return unsupportedSetting("the Pooling module", "include_prompt", "false")
	}
	assumed := s.pooling == nil
	if assumed {
		s.pooling = []string{poolMean}
	}
	if err := m.usePooling(s); err != nil {
		return err
	}
	if assumed && m.Readout.Pooling != nil {
		m.warn("The model does not say how to pool its token embeddings, so their mean is taken, " +
			"as sentence-transformers would.")
	}
	if s.Similarity != "" && s.Similarity != "cosine" {
		m.warn("The model is meant for %s similarity, but pairs are scored by cosine.", s.Similarity)
	}
	if m.Text.prompt != "" {
		m.warn("The model's default prompt %q is put before every sentence.", m.Text.prompt)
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
