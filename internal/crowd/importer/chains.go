package importer

import "parascope/internal/crowd/studydata"

// unknownDepth keeps a missing depth apart from a file's 0, until linkChains has seen them all.
const unknownDepth = -1

// linkChains finds the paraphrase that was each one's prompt, and from it any depth that the file does not give.
func linkChains(paraphrases []studydata.Paraphrase) (remarks []string) {
	type key struct{ condition, original, text string }
	wanted, fromZero := map[key]int{}, map[string]bool{}
	for i := range paraphrases {
		p := &paraphrases[i]
		if fromZero[p.Condition] = fromZero[p.Condition] || p.Depth == 0; p.Prompt != p.Original {
			wanted[key{p.Condition, p.Original, p.Prompt}] = 0
		}
	}
	var shifted bool
	for i := range paraphrases {
		p := &paraphrases[i]
		switch {
		case p.Depth == unknownDepth && p.Prompt == p.Original:
			p.Depth = 1
		case p.Depth != unknownDepth && fromZero[p.Condition]:
			p.Depth, shifted = p.Depth+1, true
		}
		if number, isPrompt := wanted[key{p.Condition, p.Original, p.Text}]; isPrompt && number == 0 && p.Text != p.Prompt {
			wanted[key{p.Condition, p.Original, p.Text}] = p.Number
		}
	}
	for i := range paraphrases {
		if p := &paraphrases[i]; p.Prompt != p.Original {
			p.Parent = wanted[key{p.Condition, p.Original, p.Prompt}]
		}
	}
	for i := range paraphrases {
		settleDepth(paraphrases, i+1)
	}
	if shifted {
		return []string{"the depths start at 0, and were raised by 1: a paraphrase of the original is one step from it"}
	}
	return nil
}

func settleDepth(paraphrases []studydata.Paraphrase, number int) {
	var path []*studydata.Paraphrase
	for number > 0 && paraphrases[number-1].Depth == unknownDepth {
		p := &paraphrases[number-1]
		p.Depth, path, number = 0, append(path, p), p.Parent // 0 also ends a chain that runs in a circle
	}
	if number == 0 || paraphrases[number-1].Depth == 0 {
		return
	}
	for steps, p := range path {
		p.Depth = paraphrases[number-1].Depth + len(path) - steps
	}
}
