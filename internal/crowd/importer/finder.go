package importer

import (
	"slices"
	"strings"

	"parascope/internal/crowd/studydata"
)

// finder finds the paraphrases that a judgment is about, by their text.
type finder struct {
	paraphrases []studydata.Paraphrase
	// The keys are folded: a text alone, and a text with its original or its prompt.
	byOriginal, byPrompt map[[2]string][]int
	found                map[[4]string]finding
}

// finding is the indexes of equal paraphrases, or the reason that there are none.
type finding struct {
	twins  []int
	reason string
}

func newFinder(paraphrases []studydata.Paraphrase) finder {
	f := finder{paraphrases, map[[2]string][]int{}, map[[2]string][]int{}, map[[4]string]finding{}}
	for i := range paraphrases {
		p, text := &paraphrases[i], studydata.Fold(paraphrases[i].Text)
		for _, key := range [][2]string{{text}, {text, studydata.Fold(p.Original)}} {
			f.byOriginal[key] = append(f.byOriginal[key], i)
		}
		if p.Prompt != p.Original {
			key := [2]string{text, studydata.Fold(p.Prompt)}
			f.byPrompt[key] = append(f.byPrompt[key], i)
		}
	}
	return f
}

func (f finder) find(e *entry, condition string) finding {
	key := [4]string{e.Text, e.Original, condition, e.Worker}
	if _, known := f.found[key]; !known {
		f.found[key] = f.search(e, condition)
	}
	return f.found[key]
}

func (f finder) search(e *entry, condition string) finding {
	key := [2]string{studydata.Fold(e.Text), studydata.Fold(e.Original)}
	twins := f.byOriginal[key]
	if twins == nil {
		twins = f.byPrompt[key]
	}
	switch {
	case f.byOriginal[[2]string{key[0]}] == nil:
		return finding{reason: "judges a sentence that is not among the paraphrases"}
	case twins == nil:
		return finding{reason: "judges a paraphrase against another sentence than its original"}
	}
	narrow := func(test func(*studydata.Paraphrase) bool) {
		if kept := slices.DeleteFunc(slices.Clone(twins), func(i int) bool {
			return !test(&f.paraphrases[i])
		}); len(kept) > 0 {
			twins = kept
		}
	}
	narrow(func(p *studydata.Paraphrase) bool { return strings.EqualFold(p.Condition, condition) })
	narrow(func(p *studydata.Paraphrase) bool { return e.Worker != "" && p.Worker == e.Worker })
	narrow(func(p *studydata.Paraphrase) bool { return p.Text == e.Text })
	if e.Original == "" && slices.ContainsFunc(twins, func(i int) bool {
		return f.paraphrases[i].Original != f.paraphrases[twins[0]].Original
	}) {
		return finding{reason: "has no prompt, and its sentence is a paraphrase of several"}
	}
	return finding{twins: twins}
}
