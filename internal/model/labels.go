package model

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"parascope/internal/base/prose"
)

// Label names are compared whole, once plainName has removed their case and punctuation.
var (
	positiveNames = []string{
		"paraphrase", "paraphrases", "paraphrased", "isparaphrase", "equivalent", "duplicate", "duplicates", "isduplicate",
		"similar", "same", "samemeaning", "match", "entailment", "entails", "entailed", "yes", "true",
	}
	negativeNames   = []string{"different", "differentmeaning", "dissimilar", "mismatch", "no", "false"}
	entailmentNames = []string{"entailment", "entails", "entailed"}
	negations       = []string{"not", "non", "no"}
)

func plainName(label string) string { return prose.Only(label, unicode.L, unicode.Nd) }

func (m *Model) chooseScoreRule(cfg *config, s *sentenceSettings, logits int) error {
	labels, err := cfg.labels(logits)
	if err != nil {
		return err
	}
	m.Description.Labels = labels
	if m.Options.PositiveLabel != "" {
		if m.Readout.Positive, err = findLabel(labels, m.Options.PositiveLabel); err != nil {
			return err
		}
	}
	if logits == 1 {
		return m.chooseScale(cfg, s)
	}

	switch {
	case m.Options.ScoreRange != nil:
		return fmt.Errorf("a score range is for a regression head with one output, but this model has %d labels. "+
			"Leave it out", logits)
	case cfg.ProblemType == "regression":
		return unsupportedSetting(configFile, "problem_type", fmt.Sprintf("regression with %d outputs", logits))
	case !slices.Contains([]string{"", "Identity", "Sigmoid", "Softmax"}, s.activation(cfg)):
		return unsupportedSetting("the CrossEncoder", "activation_fn", s.activation(cfg))
	}
	function := "softmax"
	if cfg.ProblemType == "multi_label_classification" || s.activation(cfg) == "Sigmoid" {
		function, m.Readout.Apart = "sigmoid", true
	}
	if m.Options.PositiveLabel == "" {
		if m.Readout.Positive, err = m.inferPositive(cfg, labels); err != nil {
			return err
		}
	}
	m.Description.PositiveLabel = labels[m.Readout.Positive]
	m.Description.ScoreRule = fmt.Sprintf("%s at %q", function, m.Description.PositiveLabel)
	return nil
}

// chooseScale decides whether a single output is a logit or a graded similarity.
func (m *Model) chooseScale(cfg *config, s *sentenceSettings) error {
	if r := m.Options.ScoreRange; r != nil {
		if span := r[1] - r[0]; span <= 0 || math.IsNaN(span) || math.IsInf(span, 0) {
			return fmt.Errorf("the score range %g to %g is empty. Give the lowest output and then the highest, such as 0 and 5",
				r[0], r[1])
		}
		m.Readout.Range = r
		m.Description.ScoreRule = fmt.Sprintf("the output, scaled from [%g, %g] and clamped to [0, 1]", r[0], r[1])
		return nil
	}
	function := s.activation(cfg)
	regression := cfg.ProblemType == "regression" || plainName(cfg.FinetuningTask) == "stsb"
	if regression && function != "Sigmoid" {
		return &Question{
			Kind: QuestionRange,
			Text: "This model has a regression head, and does not say what range it was trained on. " +
				"Which outputs stand for unrelated and for the same meaning? For STS-B they are 0 and 5.",
			Flag: "Pass them as --score-range LOW,HIGH.",
		}
	}
	if !slices.Contains([]string{"", "Identity", "Sigmoid"}, function) {
		return unsupportedSetting("the CrossEncoder", "activation_fn", function)
	}
	if m.Description.ScoreRule = "sigmoid of the logit"; m.answers {
		m.Description.ScoreRule += ` of "yes" against "no"`
	}
	return nil
}

// activation is what a CrossEncoder applies to its logits: the name of a class of torch.nn, or another's full name.
func (s *sentenceSettings) activation(cfg *config) string {
	name := cmp.Or(s.ScoreFunction, cfg.Sentence.ScoreFunction, cfg.OldScoreFunction)
	if strings.HasPrefix(name, "torch.nn.") {
		return name[strings.LastIndex(name, ".")+1:]
	}
	return name
}

// labels names each logit: from id2label, else from label2id, else as transformers does.
func (c *config) labels(logits int) ([]string, error) {
	labels := defaultLabels(logits)
	if len(c.ID2Label) != 0 && len(c.ID2Label) != logits {
		return nil, fmt.Errorf("%s names %d labels in id2label, but the model gives %d logits. "+
			"Check that it belongs to these weights", configFile, len(c.ID2Label), logits)
	}
	for i := range len(c.ID2Label) {
		name, ok := c.ID2Label[strconv.Itoa(i)]
		if !ok {
			return nil, fmt.Errorf("%s: id2label has no label %d. Number the labels from 0", configFile, i)
		}
		labels[i] = fmt.Sprint(name)
	}
	if reversed := c.labelsByID(logits); reversed != nil && slices.Equal(labels, defaultLabels(logits)) {
		return reversed, nil
	}
	return labels, nil
}

func defaultLabels(logits int) []string {
	labels := make([]string, logits)
	for i := range labels {
		labels[i] = "LABEL_" + strconv.Itoa(i)
	}
	return labels
}

// labelsByID inverts label2id, or returns nil if that does not name each logit once.
func (c *config) labelsByID(logits int) []string {
	labels := make([]string, logits)
	for name, id := range c.Label2ID {
		if i, err := strconv.Atoi(fmt.Sprint(id)); err == nil && i >= 0 && i < logits {
			labels[i] = name
		}
	}
	if len(c.Label2ID) != logits || slices.Contains(labels, "") {
		return nil
	}
	return labels
}

// findLabel takes a choice as a name first, and only then as an index.
func findLabel(labels []string, choice string) (int, error) {
	if i := slices.Index(labels, choice); i >= 0 {
		return i, nil
	}
	if i := onlyIndex(labels, func(label string) bool { return strings.EqualFold(label, choice) }); i >= 0 {
		return i, nil
	}
	if i, err := strconv.Atoi(choice); err == nil && i >= 0 && i < len(labels) {
		return i, nil
	}
	return 0, fmt.Errorf("the model has no label %q. Choose one of %s, by name or by index from 0",
		choice, quoteAll(labels))
}

func (m *Model) inferPositive(cfg *config, labels []string) (int, error) {
	ask := func(why string) *Question {
		return &Question{
			Kind:   QuestionLabel,
			Text:   fmt.Sprintf("The model's labels are %s, and %s. Which one means \"paraphrase\"?", quoteAll(labels), why),
			Flag:   "Pass its name or index as --positive-label.",
			Labels: labels,
		}
	}
	for i, label := range labels {
		if id, ok := cfg.Label2ID[label]; ok && fmt.Sprint(id) != strconv.Itoa(i) {
			return 0, ask("id2label and label2id in its " + configFile + " order them differently")
		}
	}

	names := make([]string, len(labels))
	for i, label := range labels {
		names[i] = plainName(label)
	}
	if i := onlyIndex(names, func(name string) bool { return slices.Contains(positiveNames, name) }); i >= 0 {
		return i, nil
	}
	if len(labels) == 2 {
		if i := onlyIndex(names, isNegative); i >= 0 {
			return 1 - i, nil
		}
		for _, numbered := range [][2]string{{"label0", "label1"}, {"0", "1"}} {
			if i := slices.Index(names, numbered[1]); i >= 0 && names[1-i] == numbered[0] && !strings.Contains(labels[i], "-") {
				m.warn("The model's labels have no names, so %q is taken to mean \"paraphrase\", as is usual. "+
					"Name the positive label to confirm it.", labels[i])
				m.IfInverted = ask(fmt.Sprintf("with the usual choice, %q, every unrelated pair that was tried "+
					"scores higher than every paraphrase", labels[i]))
				return i, nil
			}
		}
	}
	return 0, ask("their names do not settle it")
}

func isNegative(name string) bool {
	return slices.Contains(negativeNames, name) || slices.ContainsFunc(negations, func(negation string) bool {
		rest, negated := strings.CutPrefix(name, negation)
		return negated && slices.Contains(positiveNames, rest)
	})
}

// onlyIndex returns the index of the one name that matches, or -1 if none or several do.
func onlyIndex(names []string, matches func(string) bool) int {
	i := slices.IndexFunc(names, matches)
	if i < 0 || slices.ContainsFunc(names[i+1:], matches) {
		return -1
	}
	return i
}

func quoteAll(labels []string) string { return strings.Join(prose.Quoted(labels), ", ") }
