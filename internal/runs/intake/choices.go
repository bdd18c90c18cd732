package intake

import (
	"slices"
	"strconv"
	"strings"

	"parascope/internal/base/fault"
	"parascope/internal/dataset/tabular"
	"parascope/internal/model"
)

// ModelChoices are a model's options as they are typed in a flag or a form. An empty one leaves the
// choice to the folder.
type ModelChoices struct {
	Kind, PositiveLabel, ScoreRange, MaxLength string
	Prompt, PromptName, BothOrders             string
}

// Fields returns the choices by their names in a form. A flag has the same name, with hyphens.
func (c *ModelChoices) Fields() map[string]*string {
	return map[string]*string{
		"kind": &c.Kind, "positive_label": &c.PositiveLabel, "score_range": &c.ScoreRange, "max_length": &c.MaxLength,
		"prompt": &c.Prompt, "prompt_name": &c.PromptName, "both_orders": &c.BothOrders,
	}
}

// With returns the choices, with those that a form has in their place.
func (c ModelChoices) With(form map[string][]string) ModelChoices {
	for name, choice := range c.Fields() {
		if values := form[name]; len(values) > 0 {
			*choice = values[0]
		}
	}
	return c
}

// Options checks the choices.
func (c ModelChoices) Options() (model.Options, error) {
	opts := model.Options{
		Kind: model.Kind(strings.TrimSpace(c.Kind)), PositiveLabel: strings.TrimSpace(c.PositiveLabel),
		// A prompt's spaces count, and a browser sends every line feed as CRLF.
		Prompt: strings.ReplaceAll(c.Prompt, "\r\n", "\n"), PromptName: c.PromptName,
		BothOrders: strings.TrimSpace(c.BothOrders),
	}
	if !slices.Contains([]string{"", model.Lower, model.Mean, model.None}, opts.BothOrders) {
		return opts, fault.Invalid.Errorf("%q is no way to join both orders: choose min, mean or none", c.BothOrders)
	}
	if opts.Kind != "" && opts.Kind != model.CrossEncoder && opts.Kind != model.BiEncoder {
		return opts, fault.Invalid.Errorf("%q is no kind of model: choose %s or %s",
			c.Kind, model.CrossEncoder, model.BiEncoder)
	}
	if text := strings.TrimSpace(c.MaxLength); text != "" {
		var err error
		if opts.MaxLength, err = strconv.Atoi(text); err != nil || opts.MaxLength <= 0 {
			return opts, fault.Invalid.Errorf("%q is no length limit: give a whole number of tokens, such as 128", text)
		}
	}
	if text := strings.TrimSpace(c.ScoreRange); text != "" {
		lowText, highText, _ := strings.Cut(text, ",")
		low, lowErr := tabular.ParseNumber(lowText)
		high, highErr := tabular.ParseNumber(highText)
		if lowErr != nil || highErr != nil || strings.Count(text, ",") != 1 || low >= high {
			return opts, fault.Invalid.Errorf("%q is no score range: give the lowest and the highest output, such as 0,5", text)
		}
		opts.ScoreRange = &[2]float64{low, high}
	}
	return opts, nil
}
