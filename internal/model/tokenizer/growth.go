package tokenizer

import (
	"bytes"
	"fmt"
)

// Steps that each lengthen the text multiply, so a small file could otherwise exhaust memory on one sentence.
const (
	maxSteps  = 64
	maxGrowth = 100_000
)

func (p *pipelineSpec) checkGrowth() error {
	if steps := len(p.normalizers) + len(p.preTokenizers); steps > maxSteps {
		return fmt.Errorf("it has %d normalizer and pre_tokenizer steps, and the limit is %d", steps, maxSteps)
	}
	growth := 1.0
	for _, step := range p.normalizers {
		growth *= float64(step.growth())
	}
	for _, step := range p.preTokenizers {
		if step.Type == "ByteLevel" || step.Type == "Metaspace" {
			growth *= 4
		}
	}
	if growth > maxGrowth {
		return fmt.Errorf("its steps could make a text more than %d times as long", maxGrowth)
	}
	return nil
}

// growth bounds how many times as many bytes a step gives as it takes. Steps that cannot compound alone count as 1.
func (s *normalizerSpec) growth() int {
	switch s.Type {
	case "NFKC", "NFKD":
		return 11 // U+FDFA
	case "Prepend":
		return 1 + len(s.Prepend)
	case "Replace":
		if literal := valueOr(s.Pattern.String, ""); literal != "" && s.Pattern.Regex == nil {
			return max(1, (len(s.Content)+len(literal)-1)/len(literal))
		}
		return 1 + len(s.Content)
	case "Precompiled":
		longest := 1
		if _, replacements, ok := splitCharsmap(s.Charsmap); ok {
			for replacement := range bytes.SplitSeq(replacements, []byte{0}) {
				longest = max(longest, len(replacement))
			}
		}
		return longest
	}
	return 1
}
