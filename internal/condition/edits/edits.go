// Package edits makes the cases of behavioural tests: small changes to a sentence whose effect on its meaning is known.
// A wrong label would blame a model for a right answer, so every rule skips a sentence where it is in doubt.
package edits

// Edit is one built-in test.
type Edit struct {
	Key                    string
	Harmless, NeedsEnglish bool
	// Apply depends on the text alone, and never returns the sentence itself.
	Apply func(sentence string) (edited string, ok bool)
}

// All lists the built-in tests, the harmless ones first.
var All = []Edit{
	{Key: "test_case", Harmless: true, Apply: inAnyLanguage(changeCase)},
	{Key: "test_punctuation", Harmless: true, Apply: inAnyLanguage(changeFinalMark)},
	{Key: "test_typo", Harmless: true, NeedsEnglish: true, Apply: inEnglish(misspell)},
	{Key: "test_contraction", Harmless: true, NeedsEnglish: true, Apply: inEnglish(changeContraction)},
	{Key: "test_number_form", Harmless: true, NeedsEnglish: true, Apply: inEnglish(changeNumberForm)},
	{Key: "test_negation", NeedsEnglish: true, Apply: inEnglish(negate)},
	{Key: "test_number", NeedsEnglish: true, Apply: inEnglish(changeNumber)},
	{Key: "test_name", NeedsEnglish: true, Apply: inEnglish(changeName)},
	{Key: "test_swap", NeedsEnglish: true, Apply: inEnglish(swapRoles)},
	{Key: "test_antonym", NeedsEnglish: true, Apply: inEnglish(useAntonym)},
}

// Offer applies an edit to sentences in some order, until keep has taken so many of the cases.
func Offer[Index int | int32](edit Edit, sentences []string, order []Index, most int, keep func(int32, string) bool) {
	for i := 0; i < len(order) && most > 0; i++ {
		if edited, ok := edit.Apply(sentences[order[i]]); ok && keep(int32(order[i]), edited) {
			most--
		}
	}
}

// In a longer text one word says too little about the whole, and may lie past what a model reads.
const longestSentence = 600 // bytes

// A rule returns the edited text, or "" to skip the sentence.
type rule func(*sentence) string

func inAnyLanguage(edit rule) func(string) (string, bool) {
	return func(text string) (string, bool) {
		if len(text) > longestSentence {
			return "", false
		}
		s := read(text)
		defer s.release()
		if len(s.tokens) == 0 || s.has(code) {
			return "", false
		}
		if edited := edit(s); edited != "" && edited != text {
			return edited, true
		}
		return "", false
	}
}

func inEnglish(edit rule) func(string) (string, bool) {
	return inAnyLanguage(func(s *sentence) string {
		if !s.isEnglish() {
			return ""
		}
		return edit(s)
	})
}

// IsEnglish says whether most of an evenly spaced sample of the sentences is English.
func IsEnglish(sentences []string) bool {
	sample, found := min(len(sentences), 500), 0
	for i := range sample {
		text := sentences[i*len(sentences)/sample]
		s := read(text[:min(len(text), longestSentence)])
		if s.isEnglish() {
			found++
		}
		s.release()
	}
	return 2*found > sample
}
