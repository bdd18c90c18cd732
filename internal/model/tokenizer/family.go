package tokenizer

import (
	"cmp"
	"slices"
	"strings"
)

// family is what a tokenizer class of transformers knows and the files do not say.
type family struct {
	kind       string
	classes    []string // tokenizer_class, without "Tokenizer" and "Fast"
	modelTypes []string // used when no class is named
	specials   []string // the usual token for each of roles
	layout     func(cls, sep int32) layout
	apply      func(*pipelineSpec, *settings) // lets the stated settings override the pipeline
}

var (
	bertSpecials    = []string{"", "", "[UNK]", "[SEP]", "[PAD]", "[CLS]", "[MASK]"}
	robertaSpecials = []string{"<s>", "</s>", "<unk>", "</s>", "<pad>", "<s>", "<mask>"}

	bertFamily = &family{
		kind:    kindWordPiece,
		classes: []string{"Bert", "ConvBert", "DistilBert", "Electra", "MobileBert", "SqueezeBert"},
		modelTypes: []string{
			"bert", "convbert", "distilbert", "electra", "ernie", "megatron-bert", "mobilebert", "nezha", "nomic_bert",
			"squeezebert",
		},
		specials: bertSpecials, layout: bertLayout, apply: applyBert,
	}
	mpnetFamily = &family{
		kind: kindWordPiece, classes: []string{"MPNet"}, modelTypes: []string{"mpnet"},
		specials: []string{"<s>", "</s>", "[UNK]", "</s>", "<pad>", "<s>", "<mask>"}, layout: robertaLayout,
		apply: applyBert,
	}
	robertaFamily = &family{
		kind:       kindBPE,
		classes:    []string{"Roberta", "Bart", "Longformer"},
		modelTypes: []string{"roberta", "bart", "data2vec-text", "ibert", "longformer", "roberta-prelayernorm"},
		specials:   robertaSpecials, layout: robertaLayout, apply: applyPrefixSpace,
	}
	families = []*family{
		bertFamily, mpnetFamily, robertaFamily,
		{
			kind: kindUnigram, classes: []string{"XLMRoberta"}, modelTypes: []string{"xlm-roberta", "xlm-roberta-xl"},
			specials: robertaSpecials, layout: robertaLayout, apply: applyPrefixSpace,
		},
		{
			kind: kindUnigram, classes: []string{"Albert"}, modelTypes: []string{"albert"},
			specials: []string{"[CLS]", "[SEP]", "<unk>", "[SEP]", "<pad>", "[CLS]", "[MASK]"}, layout: bertLayout,
			apply: applyAlbert,
		},
		{
			kind: kindUnigram, classes: []string{"DebertaV2"}, modelTypes: []string{"deberta-v2"},
			specials: bertSpecials, layout: bertLayout, apply: applyDeberta,
		},
	}
)

// untypedClasses send no token_type_ids unless the settings ask for them.
var untypedClasses = []string{
	"DistilBertTokenizer", "RobertaTokenizer", "XLMRobertaTokenizer", "CamembertTokenizer", "MPNetTokenizer",
	"TokenizersBackend",
}

// untypedSince5 are those that send none since transformers 5.
var untypedSince5 = []string{
	"PreTrainedTokenizer", "AlbertTokenizer", "BigBirdTokenizer", "RemBertTokenizer", "RoFormerTokenizer",
	"XLNetTokenizer",
}

// hasGenericClass reports whether the settings ask for tokenizer.json as it is.
func (s *settings) hasGenericClass() bool {
	return strings.HasPrefix(s.Class, "PreTrainedTokenizer") || s.Class == "TokenizersBackend"
}

// family returns nil if the settings name none that we know.
func (s *settings) family() *family {
	class := strings.TrimSuffix(strings.TrimSuffix(s.Class, "Fast"), "Tokenizer")
	for _, f := range families {
		if slices.Contains(f.classes, class) || (class == "" && slices.Contains(f.modelTypes, s.modelType)) {
			return f
		}
	}
	return nil
}

func applyBert(p *pipelineSpec, s *settings) {
	for _, step := range p.normalizers {
		if step.Type != "BertNormalizer" {
			continue
		}
		step.Lowercase = cmp.Or(s.Lowercase, step.Lowercase)
		step.ChineseChars = cmp.Or(s.ChineseChars, step.ChineseChars)
		if s.StripAccents.present {
			step.StripAccents = s.StripAccents.value
		}
	}
}

func applyPrefixSpace(p *pipelineSpec, s *settings) {
	if s.AddPrefixSpace == nil {
		return
	}
	for _, step := range p.preTokenizers {
		step.AddPrefixSpace, step.PrependScheme = s.AddPrefixSpace, ""
	}
}

func applyAlbert(p *pipelineSpec, s *settings) {
	applyPrefixSpace(p, s)
	if s.KeepAccents != nil {
		p.switchNormalizer("NFKD", !*s.KeepAccents, "StripAccents", "Lowercase", "Precompiled")
		p.switchNormalizer("StripAccents", !*s.KeepAccents, "Lowercase", "Precompiled")
	}
	if s.Lowercase != nil {
		p.switchNormalizer("Lowercase", *s.Lowercase, "Precompiled")
	}
}

func applyDeberta(p *pipelineSpec, s *settings) {
	if s.Lowercase != nil {
		p.switchNormalizer("Lowercase", *s.Lowercase, "Strip", "Replace", "Precompiled")
	}
	if s.SplitByPunctuation != nil {
		p.preTokenizers = slices.DeleteFunc(p.preTokenizers, func(step *preTokenizerSpec) bool {
			return step.Type == "Punctuation"
		})
		if *s.SplitByPunctuation {
			p.preTokenizers = slices.Insert(p.preTokenizers, 0, &preTokenizerSpec{Type: "Punctuation"})
		}
	}
	if s.AddPrefixSpace != nil {
		for _, step := range p.preTokenizers {
			step.AddPrefixSpace, step.PrependScheme = nil, "first"
			if *s.AddPrefixSpace {
				step.PrependScheme = "always"
			}
		}
	}
}

// switchNormalizer removes a step, or makes sure of it, ahead of the first of the steps named in before.
func (p *pipelineSpec) switchNormalizer(name string, on bool, before ...string) {
	isNamed := func(step *normalizerSpec) bool { return step.Type == name }
	if !on {
		p.normalizers = slices.DeleteFunc(p.normalizers, isNamed)
	} else if !slices.ContainsFunc(p.normalizers, isNamed) {
		at := slices.IndexFunc(p.normalizers, func(step *normalizerSpec) bool { return slices.Contains(before, step.Type) })
		if at < 0 {
			at = len(p.normalizers)
		}
		p.normalizers = slices.Insert(p.normalizers, at, &normalizerSpec{Type: name})
	}
}
