package tokenizer

import (
	"cmp"
	"fmt"
	"slices"
)

// pipelineSpec describes a tokenizer, whichever files it came from.
type pipelineSpec struct {
	source         string  // the files to name in an error
	family         *family // nil takes the steps as they are
	added          []addedTokenSpec
	normalizers    []*normalizerSpec
	preTokenizers  []*preTokenizerSpec
	model          *modelSpec
	postProcessors []*postProcessorSpec
	truncationSide string
	padToken       string
	unsureOfCase   bool
}

// nested is a step of tokenizer.json, which may be a Sequence of others.
type nested[Step any] interface {
	comparable
	sequence() (steps []Step, isSequence bool)
}

// flatten lists the steps that a step comes to. A nil step has none.
func flatten[Step nested[Step]](step Step) (steps []Step) {
	var absent Step
	if step == absent {
		return nil
	}
	inner, isSequence := step.sequence()
	if !isSequence {
		return []Step{step}
	}
	for _, step := range inner {
		steps = append(steps, flatten(step)...)
	}
	return steps
}

func (p *pipelineSpec) build(s *settings) (*Tokenizer, error) {
	if p.family != nil {
		p.family.apply(p, s)
	}
	if err := p.checkGrowth(); err != nil {
		return nil, err
	}
	t := &Tokenizer{
		Kind:         p.model.kind(),
		truncateLeft: cmp.Or(s.TruncationSide, p.truncationSide) == "left",
		MaxLength:    s.maxLength(),
		UnsureOfCase: p.unsureOfCase,
		LostTypes:    s.lostTypes,
		SendsTypes:   s.sendsTypes,
	}
	var err error
	if t.normalize, err = buildNormalizer(p.normalizers); err != nil {
		return nil, err
	}
	if t.preTokenizers, err = buildPreTokenizers(p.preTokenizers, p.normalizers); err != nil {
		return nil, err
	}
	vocab := newTrie(p.model.Vocab.entries)
	if t.model, err = p.model.build(vocab); err != nil {
		return nil, err
	}
	added := p.addedVocabulary(vocab, s)
	t.rawTokens = added.matcher(false, t.normalize, s.SplitSpecialTokens)
	t.normalizedTokens = added.matcher(true, t.normalize, s.SplitSpecialTokens)
	if t.layout, err = p.layout(added, s); err != nil {
		return nil, err
	}
	largestID := slices.Max(vocab.ids)
	for _, token := range added.tokens {
		largestID = max(largestID, token.ID)
	}
	for _, slot := range slices.Concat(t.single, t.pair) {
		largestID = max(largestID, slot.id)
	}
	t.VocabSize, t.PadID = int(largestID)+1, p.padID(added, s)
	return t, nil
}

// special returns the token for a role such as "cls_token", or "".
func (p *pipelineSpec) special(role string, s *settings) string {
	if token := s.specials.byRole[role].Content; token != "" || p.family == nil {
		return token
	}
	return p.family.specials[slices.Index(roles, role)]
}

func (p *pipelineSpec) addedVocabulary(vocab *trie, s *settings) *addedVocabulary {
	added := &addedVocabulary{vocab: vocab, index: map[string]int{}, nextID: int32(vocab.tokens)}
	for _, token := range s.addedTokens(p.added) {
		added.put(token)
	}
	for _, token := range s.specials.all() {
		token.Special = true
		added.putNew(token)
	}
	for _, role := range roles {
		// A usual token that the vocabulary lacks would get an id that the model has no row for.
		if token := p.special(role, s); added.id(token) != none {
			added.putNew(addedTokenSpec{Content: token, Special: true})
		}
	}
	return added
}

func (p *pipelineSpec) layout(added *addedVocabulary, s *settings) (layout, error) {
	switch steps := p.postProcessors; {
	case len(steps) > 1:
		return layout{}, unsupported("post_processor", "Sequence of "+steps[0].Type+" and "+steps[1].Type)
	case len(steps) == 1:
		return steps[0].build()
	case p.family == nil:
		return bareLayout, nil
	}
	cls, sep := p.special("cls_token", s), p.special("sep_token", s)
	for _, token := range []string{cls, sep} {
		if added.id(token) == none {
			return layout{}, fmt.Errorf("the vocabulary lacks the special token %q", token)
		}
	}
	return p.family.layout(added.id(cls), added.id(sep)), nil
}

func (p *pipelineSpec) padID(added *addedVocabulary, s *settings) int32 {
	for _, token := range []string{p.special("pad_token", s), p.padToken, "[PAD]", "<pad>"} {
		if id := added.id(token); id != none {
			return id
		}
	}
	return 0
}
