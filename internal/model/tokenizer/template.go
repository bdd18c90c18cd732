package tokenizer

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
)

// template lays out a model input: where the sentences go, and the special tokens around them.
type template []slot

// slot holds a special token's id, or sentenceA or sentenceB.
type slot struct{ id, typeID int32 }

const (
	sentenceA int32 = -1
	sentenceB int32 = -2
)

func (t template) specials() (count int) {
	for _, s := range t {
		if s.id >= 0 {
			count++
		}
	}
	return count
}

// room returns how many sentence tokens fit beside the special ones.
func (t template) room(maxLength int) int {
	if maxLength <= 0 {
		return math.MaxInt
	}
	return max(maxLength-t.specials(), 0)
}

func (t template) fill(a, b []int32) Encoding {
	n := len(a) + len(b) + t.specials()
	both := make([]int32, 2*n)
	ids, typeIDs := both[:0:n], both[n:]
	for _, s := range t {
		start := len(ids)
		switch s.id {
		case sentenceA:
			ids = append(ids, a...)
		case sentenceB:
			ids = append(ids, b...)
		default:
			ids = append(ids, s.id)
		}
		for i := start; i < len(ids); i++ {
			typeIDs[i] = s.typeID
		}
	}
	return Encoding{IDs: ids, TypeIDs: typeIDs}
}

// layout is what a post-processor comes to: a template for one sentence and one for two.
type layout struct{ single, pair template }

var bareLayout = layout{template{{sentenceA, 0}}, template{{sentenceA, 0}, {sentenceB, 1}}}

func bertLayout(cls, sep int32) layout {
	return layout{
		template{{cls, 0}, {sentenceA, 0}, {sep, 0}},
		template{{cls, 0}, {sentenceA, 0}, {sep, 0}, {sentenceB, 1}, {sep, 1}},
	}
}

func robertaLayout(cls, sep int32) layout {
	return layout{
		template{{cls, 0}, {sentenceA, 0}, {sep, 0}},
		template{{cls, 0}, {sentenceA, 0}, {sep, 0}, {sep, 0}, {sentenceB, 0}, {sep, 0}},
	}
}

type postProcessorSpec struct {
	Type          string
	Processors    []*postProcessorSpec
	Cls, Sep      *namedID
	Single, Pair  []templatePiece
	SpecialTokens map[string]struct{ IDs []int32 } `json:"special_tokens"`
}

type templatePiece struct{ SpecialToken, Sequence *templateRef }

type templateRef struct {
	ID     string
	TypeID int32 `json:"type_id"`
}

// namedID is written ["[CLS]", 101].
type namedID struct{ id int32 }

func (n *namedID) UnmarshalJSON(data []byte) error {
	var name string
	n.id = -1
	if err := json.Unmarshal(data, &[]any{&name, &n.id}); err != nil || n.id < 0 {
		return errors.New(`post_processor: cls and sep must each be ["token", id]`)
	}
	return nil
}

// sequence counts ByteLevel as an empty one, since that only trims offsets.
func (s *postProcessorSpec) sequence() ([]*postProcessorSpec, bool) {
	return s.Processors, s.Type == "Sequence" || s.Type == "ByteLevel"
}

func (s *postProcessorSpec) build() (layout, error) {
	switch s.Type {
	case "BertProcessing", "RobertaProcessing":
		if s.Cls == nil || s.Sep == nil {
			return layout{}, fmt.Errorf("post_processor %s lacks cls or sep", s.Type)
		}
		if s.Type == "BertProcessing" {
			return bertLayout(s.Cls.id, s.Sep.id), nil
		}
		return robertaLayout(s.Cls.id, s.Sep.id), nil
	case "TemplateProcessing":
		single, err := s.buildTemplate("single", s.Single, 0)
		if err != nil {
			return layout{}, err
		}
		pair, err := s.buildTemplate("pair", s.Pair, 1)
		return layout{single, pair}, err
	}
	return layout{}, unsupported("post_processor", s.Type)
}

func (s *postProcessorSpec) buildTemplate(name string, pieces []templatePiece, wantB int) (template, error) {
	var slots template
	var countA, countB int
	for _, piece := range pieces {
		switch special, sentence := piece.SpecialToken, piece.Sequence; {
		case special != nil && special.TypeID >= 0:
			token, ok := s.SpecialTokens[special.ID]
			if !ok {
				return nil, fmt.Errorf("post_processor: the %s template uses %q, which special_tokens lacks",
					name, special.ID)
			}
			for _, id := range token.IDs {
				if id < 0 {
					return nil, fmt.Errorf("post_processor: %q has the negative id %d", special.ID, id)
				}
				slots = append(slots, slot{id, special.TypeID})
			}
		case sentence != nil && sentence.TypeID >= 0 && sentence.ID == "A":
			slots = append(slots, slot{sentenceA, sentence.TypeID})
			countA++
		case sentence != nil && sentence.TypeID >= 0 && sentence.ID == "B":
			slots = append(slots, slot{sentenceB, sentence.TypeID})
			countB++
		default:
			return nil, fmt.Errorf("post_processor: the %s template has a piece that is "+
				"neither a special token nor sequence A or B", name)
		}
	}
	if countA != 1 || countB != wantB {
		return nil, fmt.Errorf("post_processor: the %s template must hold each sentence once, "+
			"but holds A %d times and B %d times", name, countA, countB)
	}
	return slots, nil
}
