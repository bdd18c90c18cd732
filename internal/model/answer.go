package model

import (
	"errors"
	"fmt"
	"path"
)

// answers are the tokens of a language model whose logits, one less the other, stand for a pair's logit.
type answers struct {
	Yes int  `json:"true_token_id"`
	No  *int `json:"false_token_id"`
}

// readAnswers reads sentence-transformers' LogitScore module.
func readAnswers(f *folder, dir string) (*answers, error) {
	a, file := &answers{Yes: -1}, path.Join(dir, configFile)
	var all map[string]any
	if err := readModuleConfig(f, file, a, &all); err != nil {
		return nil, err
	}
	if all["module_input_name"] == "causal_logits" {
		delete(all, "module_input_name")
	}
	return a, refuseOtherSettings(file, all, "true_token_id", "false_token_id")
}

// canAnswer reports whether the model is one that scores a pair by its next token.
func (e *encoder) canAnswer() bool { return e.family.pairTemplate != "" && e.cfg.saysGenerator() }

// useAnswers reads two rows of the language model's head, and not the whole vocabulary's.
func (e *encoder) useAnswers(m *Model, a *answers) error {
	if a == nil {
		yes, no := m.Text.tokenizer.Tokens("yes"), m.Text.tokenizer.Tokens("no")
		if len(yes) != 1 || len(no) != 1 {
			return errors.New(`the tokenizer has no tokens "yes" and "no" for this language model to answer with. ` +
				"Save it as a CrossEncoder with a LogitScore module")
		}
		a = &answers{int(yes[0]), new(int(no[0]))}
	}
	w, head := e.checkpoint, e.Words
	if w.has("lm_head.weight") || !e.cfg.Tied {
		head = w.take("lm_head.weight", anySize, e.Hidden)
	}
	row := func(token int) []float32 {
		if w.err == nil && (token < 0 || token >= rows(head)) {
			w.err = fmt.Errorf("the LogitScore module names the token %d, but the model has only %d", token, rows(head))
		}
		return w.floats(head.Rows(token, 1))
	}
	weight := row(a.Yes)
	if a.No != nil {
		for i, value := range row(*a.No) {
			weight[i] -= value
		}
	}
	m.Readout.Pooling = []string{poolLast}
	m.Readout.Steps = []Step{{Kind: stepDense, In: e.Hidden, Out: 1, Weight: weight, Activation: identity}}
	m.answers = true
	return w.err
}
