package dataset

import (
	"fmt"
	"slices"
	"strings"

	"parascope/internal/base/prose"
)

// placeholders are what exports and annotators leave in place of a sentence.
var placeholders = wordSet(
	"ns", "n/a", "na", "n.a.", "#n/a", "<na>", "nan", "null", "none", "nil", `\n`, "-", "--", "—", "?", ".", "...", "tbd",
	"todo", "[deleted]", "[removed]", "#name?", "#value!", "#ref!", "#error!",
)

func wordSet(words ...string) map[string]bool {
	set := make(map[string]bool, len(words))
	for _, word := range words {
		set[word] = true
	}
	return set
}

// contentWarnings returns what is suspect about the pairs themselves.
func (d *Dataset) contentWarnings() []string {
	warnings := []string{d.placeholderWarning(), d.oneClassWarning(), d.conflictWarning()}
	return slices.DeleteFunc(warnings, func(w string) bool { return w == "" })
}

func isPlaceholder(sentence string) bool {
	return len(sentence) <= len("[deleted]") && placeholders[strings.ToLower(sentence)]
}

// placeholders counts the pairs that have one for a sentence.
func (d *Dataset) placeholders() (pairs int, examples []string) {
	marked := make([]bool, len(d.Sentences))
	for i, sentence := range d.Sentences {
		if marked[i] = isPlaceholder(sentence); marked[i] {
			examples = append(examples, sentence)
		}
	}
	for _, pair := range d.Pairs {
		pairs += countIf(marked[pair.A] || marked[pair.B])
	}
	return pairs, examples
}

func (d *Dataset) placeholderWarning() string {
	pairs, examples := d.placeholders()
	if pairs == 0 {
		return ""
	}
	return fmt.Sprintf("A placeholder (%s) stands for a sentence in %s. It is scored like any other text; "+
		"--placeholders skip leaves such rows out.",
		quoteList(examples), prose.Plural(pairs, "pair"))
}

func (d *Dataset) oneClassWarning() string {
	counts := d.Counts()
	labelled := counts.Pairs - counts.Unlabelled
	switch {
	case labelled == 0:
		return ""
	case counts.Positives == labelled:
		return "Only one class: every labelled pair is a paraphrase, so a model that always says yes gets full accuracy."
	case counts.Positives == 0:
		return "Only one class: no labelled pair is a paraphrase, so a model that always says no gets full accuracy."
	}
	return ""
}

func (d *Dataset) conflictWarning() string {
	// A pair's key is its sentences in either order, with its label in the lowest bit, so sorting makes conflicts
	// neighbours.
	keys := make([]uint64, 0, len(d.Pairs))
	for _, pair := range d.Pairs {
		if pair.Label != Unlabelled {
			keys = append(keys, uint64(min(pair.A, pair.B))<<32|uint64(max(pair.A, pair.B))<<1|uint64(pair.Label))
		}
	}
	slices.Sort(keys)
	conflicts, first := 0, uint64(0)
	for i := 1; i < len(keys); i++ {
		if keys[i]^keys[i-1] == 1 {
			if conflicts++; conflicts == 1 {
				first = keys[i]
			}
		}
	}
	if conflicts == 0 {
		return ""
	}
	return fmt.Sprintf("Conflicting labels on %s, listed both as a paraphrase and as not one, such as %q with %q. "+
		"All rows are kept.",
		prose.Plural(conflicts, "pair"), prose.Excerpt(d.Sentences[first>>32]), prose.Excerpt(d.Sentences[uint32(first)>>1]))
}
