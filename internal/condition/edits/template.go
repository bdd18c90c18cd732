package edits

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

var placeholder = regexp.MustCompile(`\{[^{}]*\}`)

// slot is "{city}", or "{other city}", which takes each word of the list but that of "{city}".
type slot struct {
	text, list string
	words      []string
}

// expand fills a template in every way. It counts the ways first, so that too many are refused at once.
func expand(template, words *yaml.Node, same bool, most int) ([]Case, error) {
	texts, err := pair(template)
	if err != nil {
		return nil, err
	}
	slots, err := findSlots(template, texts[0]+"\n"+texts[1], words)
	if err != nil {
		return nil, err
	}
	ways := 1
	for i, s := range slots {
		choices := len(s.words)
		if slices.ContainsFunc(slots[:i], func(earlier slot) bool { return earlier.list == s.list }) {
			choices--
		}
		if choices == 0 {
			return nil, errorAt(template, "{other %s} needs a list of at least two words", s.list)
		}
		if ways *= choices; ways > most {
			return nil, errorAt(template, "this template makes at least %d cases, and %d are left of the %d that a file "+
				"may have in all", ways, most, MaxCases)
		}
	}
	var cases []Case
	seen := map[Case]bool{}
	for _, chosen := range fillings(slots) {
		filled := Case{Same: same}
		for i, side := range []*string{&filled.A, &filled.B} {
			*side = placeholder.ReplaceAllStringFunc(texts[i], func(text string) string {
				return chosen[slices.IndexFunc(slots, func(s slot) bool { return s.text == text })]
			})
			if utf8.RuneCountInString(*side) > MaxTextLength {
				return nil, errorAt(template, "a text may have at most %d characters once it is filled in", MaxTextLength)
			}
		}
		if filled.A == filled.B && !same {
			return nil, errorAt(template, "both texts become %.80q, which cannot differ from itself", filled.A)
		}
		if !seen[filled] {
			seen[filled], cases = true, append(cases, filled)
		}
	}
	return cases, nil
}

func findSlots(template *yaml.Node, text string, words *yaml.Node) (slots []slot, err error) {
	lists, err := fields(words)
	if err != nil {
		return nil, err
	}
	for _, found := range placeholder.FindAllString(text, -1) {
		if slices.ContainsFunc(slots, func(s slot) bool { return s.text == found }) {
			continue
		}
		s := slot{text: found, list: strings.TrimPrefix(found[1:len(found)-1], "other ")}
		if lists[s.list] == nil {
			return nil, errorAt(template, `"words" has no list named %.40q`, s.list)
		}
		if s.words, err = wordList(lists[s.list]); err != nil {
			return nil, err
		}
		slots = append(slots, s)
	}
	for entry := range slices.Chunk(words.Content, 2) {
		if !slices.ContainsFunc(slots, func(s slot) bool { return s.list == entry[0].Value }) {
			return nil, errorAt(entry[0], "the template has no {%.40s}", entry[0].Value)
		}
	}
	return slots, nil
}

func wordList(node *yaml.Node) (words []string, err error) {
	nodes, err := list(node, "words")
	if err != nil {
		return nil, err
	}
	if len(nodes) > MaxCases {
		return nil, errorAt(node, "a list may have at most %d words", MaxCases)
	}
	for _, child := range nodes {
		word, err := scalar(child)
		if err != nil {
			return nil, err
		}
		if slices.Contains(words, word) {
			return nil, errorAt(child, "%.40q is listed twice", word)
		}
		words = append(words, word)
	}
	return words, nil
}

// fillings lists the choices of a word for each slot.
func fillings(slots []slot) [][]string {
	all := [][]string{nil}
	for i, s := range slots {
		twin := slices.IndexFunc(slots[:i], func(earlier slot) bool { return earlier.list == s.list })
		var longer [][]string
		for _, chosen := range all {
			for _, word := range s.words {
				if twin < 0 || chosen[twin] != word {
					longer = append(longer, append(slices.Clip(chosen), word))
				}
			}
		}
		all = longer
	}
	return all
}
