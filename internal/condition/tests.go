package condition

import (
	"cmp"
	"hash/fnv"
	"io"
	"slices"

	"parascope/internal/base/stats"
	"parascope/internal/condition/edits"
	"parascope/internal/metrics"
)

const (
	// mostTried bounds the sentences that a test looks at, so that its cost does not grow with the dataset.
	mostTried = 20_000
	// chainsPerCase is the chains for each case that a test may have, and chainsPerSentence those through one sentence.
	chainsPerCase, chainsPerSentence = 10, 10
)

// Own is what a team adds to a run: tests beside the built-in ones, and a corpus to search.
type Own struct {
	Tests  []edits.Custom
	Pinned []edits.Case
	Corpus Corpus
}

// Edit is a built-in test, as it is shown.
type Edit struct {
	edits.Edit
	Name, About string
}

// Edits lists the built-in tests, the harmless ones first.
var Edits = describeEdits(map[string][2]string{
	"test_case":        {"Letter case", "changes letter case"},
	"test_punctuation": {"Punctuation", "changes the final mark or the spacing"},
	"test_typo":        {"Typo", "swaps two letters of a long word"},
	"test_contraction": {"Contraction", "writes “don’t” for “do not”, or the reverse"},
	"test_number_form": {"Number form", "writes “three” for “3”, or the reverse"},
	"test_negation":    {"Negation", "puts a “not” in or takes one out"},
	"test_number":      {"Another number", "changes a number, a date or a unit"},
	"test_name":        {"Another name", "changes a person or a place"},
	"test_swap":        {"Swapped roles", "exchanges two roles, as in “from A to B”"},
	"test_antonym":     {"Antonym", "puts in a word’s opposite"},
})

func describeEdits(words map[string][2]string) (all []Edit) {
	for _, edit := range edits.All {
		all = append(all, Edit{edit, words[edit.Key][0], words[edit.Key][1]})
	}
	return all
}

// tests edits sentences in ways whose right verdict is known, and follows chains of pairs.
var tests = &Condition{
	Name:  metrics.Tests,
	Lists: generateTests,
	Option: &Option{
		Noun: "case", Usual: 200, Most: 2000, ByDefault: true,
		About:  "Behavioural tests edit the dataset’s sentences in ways that keep their meaning, and in ways that change it.",
		Caveat: "These labels come from rules, and a few are wrong.",
	},
	Metrics: testMetrics(),
}

func testMetrics() (list metrics.List) {
	var keys []metrics.Key
	for _, edit := range Edits {
		key, wrong := metrics.Key(edit.Key), "called a paraphrase"
		if keys = append(keys, key); edit.Harmless {
			wrong = "not " + wrong
		}
		list = append(list, &metrics.Metric{
			Key: key, Name: edit.Name, NeedsThreshold: true,
			Definition: "Share of sentences " + wrong + " after an edit that " + edit.About + ".",
			Measure:    metrics.ShareFailed(key, "the edit is safe in no sentence of the dataset"),
		})
	}
	list = append(list, metrics.List{{
		Key: metrics.TestOrder, Name: "Harmless over harmful", Measure: metrics.HarmlessOverHarmful(keys),
		Definition:     "How often a harmless edit outscores a harmful edit of the same sentence. It needs no threshold.",
		HigherIsBetter: true,
	}, {
		Key: metrics.Intransitive, Name: "Intransitive", Measure: metrics.BrokenChains(), NeedsThreshold: true,
		Definition: "Share of the chains with a = b and b = c, by the model’s verdicts, in which it denies a = c.",
	}, {
		Key: metrics.TestCustom, Name: "Your own tests", NeedsThreshold: true, OnlyIfDefined: true,
		Measure:    metrics.ShareFailed(metrics.TestCustom, "the run has no tests of your own"),
		Definition: "Share of the cases of your own tests that get the wrong verdict.",
	}, {
		Key: metrics.TestPinned, Name: "Pinned pairs", NeedsThreshold: true, OnlyIfDefined: true,
		Measure:    metrics.ShareFailed(metrics.TestPinned, "the run has no pinned pairs"),
		Definition: "Share of the model’s regression suite that gets the wrong verdict.",
	}}...)
	for _, metric := range list {
		metric.Table = metrics.TestsTable
	}
	return list
}

func generateTests(text *Text, amount int, own Own) map[string]List {
	order, lists := seededOrder(text.Sentences), map[string]List{}
	tried, english := order[:min(len(order), mostTried)], edits.IsEnglish(text.Sentences)
	// The harmless edits begin with the sentences that have a harmful one, so that the two can be set side by side.
	harmed := map[int32]bool{}
	for _, harmless := range []bool{false, true} {
		if harmless {
			tried = slices.Clone(tried)
			slices.SortStableFunc(tried, func(a, b int32) int { return compareBools(harmed[b], harmed[a]) })
		}
		for _, edit := range Edits {
			if edit.Harmless != harmless {
				continue
			}
			var list List
			if edit.NeedsEnglish && !english {
				list.WhyNone = "this test needs English text"
			} else {
				edits.Offer(edit.Edit, text.Sentences, tried, amount, func(sentence int32, edited string) bool {
					list.add(sentence, text.Add(edited), harmless)
					harmed[sentence] = harmed[sentence] || !harmless
					return true
				})
			}
			lists[edit.Key] = list
		}
	}
	lists[string(metrics.Intransitive)] = drawChains(text, order, chainsPerCase*amount)

	sentences := func(yield func(string) bool) {
		for _, sentence := range order[:min(len(order), mostTried)] {
			if !yield(text.Sentences[sentence]) {
				return
			}
		}
	}
	listOf := func(cases []edits.Case) (list List) {
		for _, c := range cases {
			list.add(text.Add(c.A), text.Add(c.B), c.Same)
		}
		return list
	}
	for _, custom := range own.Tests {
		lists[string(metrics.TestCustom)+":"+custom.Name] = listOf(custom.Cases(sentences, amount))
	}
	lists[string(metrics.TestPinned)] = listOf(own.Pinned)
	return lists
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// seededOrder shuffles sentences by their text, so that the order of a file's rows does not choose the cases.
func seededOrder(sentences []string) []int32 {
	type keyed struct {
		key      uint64
		sentence int32
	}
	all, hash := make([]keyed, len(sentences)), fnv.New64a()
	for i, sentence := range sentences {
		hash.Reset()
		_, _ = io.WriteString(hash, sentence)
		all[i] = keyed{stats.Mix(hash.Sum64()), int32(i)}
	}
	slices.SortFunc(all, func(a, b keyed) int { return cmp.Compare(a.key, b.key) })
	order := make([]int32, len(all))
	for i, each := range all {
		order[i] = each.sentence
	}
	return order
}
