package edits

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"parascope/internal/base/fault"
)

// The limits of one file of tests.
const (
	MaxBytes        = 1 << 20
	MaxTests        = 50
	MaxCases        = 2000 // from all templates and plain lists
	MaxReplacements = 200
	MaxNameLength   = 80   // characters
	MaxTextLength   = 2000 // characters, also once a template is filled in
)

func errorAt(node *yaml.Node, format string, args ...any) error {
	return fault.Invalid.Errorf("line %d: %s", node.Line, fmt.Sprintf(format, args...))
}

// Parse reads a team's own tests. A text with nothing but comments has none.
func Parse(yamlText string) ([]Custom, error) {
	root, err := decode(yamlText)
	if root == nil || err != nil {
		return nil, err
	}
	top, err := fields(root, "tests")
	if err != nil {
		return nil, err
	}
	if top["tests"] == nil {
		return nil, errorAt(root, `begin with "tests:"`)
	}
	nodes, err := list(top["tests"], "tests")
	if err != nil {
		return nil, err
	}
	if len(nodes) > MaxTests {
		return nil, errorAt(nodes[MaxTests], "a file may have at most %d tests", MaxTests)
	}
	var tests []Custom
	left := room{MaxCases, MaxReplacements}
	for _, node := range nodes {
		test, err := parseTest(node, left)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(tests, func(c Custom) bool { return strings.EqualFold(c.Name, test.Name) }) {
			return nil, errorAt(node, "another test is named %q", test.Name)
		}
		tests = append(tests, test)
		left = room{left.cases - len(test.fixed), left.replacements - len(test.replacements)}
	}
	return tests, nil
}

// room is what the earlier tests have left of the limits.
type room struct{ cases, replacements int }

// decode stops at nodes, so that no alias is expanded and "no" or "1.0" stays the text that was typed.
func decode(text string) (*yaml.Node, error) {
	if len(text) > MaxBytes {
		return nil, fault.Invalid.Errorf("line %d: the tests may take at most 1 MiB", 1+strings.Count(text[:MaxBytes], "\n"))
	}
	for i, line := range strings.Split(text, "\n") { // the library names no line for these
		if !utf8.ValidString(line) || strings.ContainsFunc(line, func(r rune) bool {
			return unicode.IsControl(r) && r != '\t' && r != '\r'
		}) {
			return nil, fault.Invalid.Errorf("line %d: this is not plain text in UTF-8", i+1)
		}
	}
	var first, second yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	err := decoder.Decode(&first)
	if errors.Is(err, io.EOF) {
		return nil, nil
	}
	if err == nil {
		if err = decoder.Decode(&second); err == nil {
			return nil, errorAt(&second, `put all tests in one list, with no "---" between them`)
		}
	}
	if errors.Is(err, io.EOF) {
		return first.Content[0], refuseAliases(&first)
	}
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if _, anchor, found := strings.Cut(message, "unknown anchor '"); found {
		anchor, _, _ = strings.Cut(anchor, "'")
		before, _, _ := strings.Cut(text, "*"+anchor)
		message = fmt.Sprintf("line %d: %s", 1+strings.Count(before, "\n"), message)
	} else if !strings.HasPrefix(message, "line ") {
		message = "line 1: " + message
	}
	return nil, fault.Invalid.Errorf("%s (put quotes around text with marks such as : { [ or *)", message)
}

func refuseAliases(node *yaml.Node) error {
	if node.Anchor != "" || node.Kind == yaml.AliasNode || node.Style&yaml.TaggedStyle != 0 {
		return errorAt(node, "anchors, aliases and tags are not allowed: put quotes around text that begins with & * or !")
	}
	for _, child := range node.Content {
		if err := refuseAliases(child); err != nil {
			return err
		}
	}
	return nil
}

// fields reads a mapping, with any keys if none are listed.
func fields(node *yaml.Node, allowed ...string) (map[string]*yaml.Node, error) {
	if node.Kind != yaml.MappingNode {
		if allowed == nil {
			return nil, errorAt(node, `expected named lists, such as "city: [Paris, Rome]"`)
		}
		return nil, errorAt(node, `expected "%s:" here`, allowed[0])
	}
	found := map[string]*yaml.Node{}
	for entry := range slices.Chunk(node.Content, 2) {
		key := entry[0].Value
		if allowed != nil && !slices.Contains(allowed, key) {
			return nil, errorAt(entry[0], "%.40q is unknown here: use %s", key, strings.Join(allowed, ", "))
		}
		if found[key] != nil {
			return nil, errorAt(entry[0], "%.40q is given twice", key)
		}
		found[key] = entry[1]
	}
	return found, nil
}

func list(node *yaml.Node, of string) ([]*yaml.Node, error) {
	if node.Kind != yaml.SequenceNode || len(node.Content) == 0 {
		return nil, errorAt(node, "expected a list of %s", of)
	}
	return node.Content, nil
}

func scalar(node *yaml.Node) (string, error) {
	text := strings.TrimSpace(node.Value)
	switch {
	case node.Kind != yaml.ScalarNode:
		return "", errorAt(node, "expected text: put quotes around it if it has marks such as : { or [")
	case text == "":
		return "", errorAt(node, "this text is empty")
	case utf8.RuneCountInString(text) > MaxTextLength:
		return "", errorAt(node, "a text may have at most %d characters", MaxTextLength)
	}
	return text, nil
}

func pair(node *yaml.Node) (texts [2]string, err error) {
	if node.Kind != yaml.SequenceNode || len(node.Content) != 2 {
		return texts, errorAt(node, `expected two texts, as in ["first", "second"]: put quotes around one with a comma`)
	}
	for i, child := range node.Content {
		if texts[i], err = scalar(child); err != nil {
			return texts, err
		}
	}
	return texts, nil
}

func parseTest(node *yaml.Node, left room) (test Custom, err error) {
	given, err := fields(node, "name", "expect", "template", "words", "replace", "pairs")
	if err != nil {
		return test, err
	}
	if given["name"] == nil || given["expect"] == nil {
		return test, errorAt(node, `a test needs a "name", and "expect: same" or "expect: different"`)
	}
	if test.Name, err = scalar(given["name"]); err != nil {
		return test, err
	}
	if utf8.RuneCountInString(test.Name) > MaxNameLength || strings.ContainsFunc(test.Name, unicode.IsControl) {
		return test, errorAt(given["name"], "a name is one line of at most %d characters", MaxNameLength)
	}
	test.same = given["expect"].Value == "same"
	if !test.same && given["expect"].Value != "different" {
		return test, errorAt(given["expect"], `expect either "same" or "different"`)
	}
	switch {
	case given["template"] != nil && given["words"] != nil && len(given) == 4:
		test.fixed, err = expand(given["template"], given["words"], test.same, left.cases)
	case given["replace"] != nil && len(given) == 3:
		test.replacements, err = pairs(given["replace"], false, left.replacements,
			fmt.Sprintf("%d replacements", MaxReplacements))
	case given["pairs"] != nil && len(given) == 3:
		var listed [][2]string
		listed, err = pairs(given["pairs"], test.same, left.cases, fmt.Sprintf("%d cases", MaxCases))
		for _, texts := range listed {
			test.fixed = append(test.fixed, Case{texts[0], texts[1], test.same})
		}
	default:
		err = errorAt(node, `a test has just one of "template" with "words", "replace" or "pairs"`)
	}
	return test, err
}

// pairs reads a list of them, and keeps one of any that are repeated.
func pairs(node *yaml.Node, mayBeEqual bool, most int, limit string) (all [][2]string, err error) {
	nodes, err := list(node, "pairs")
	if err != nil {
		return nil, err
	}
	if len(nodes) > most {
		return nil, errorAt(nodes[most], "a file may have at most %s in all", limit)
	}
	for _, child := range nodes {
		texts, err := pair(child)
		if err != nil {
			return nil, err
		}
		if texts[0] == texts[1] && !mayBeEqual {
			return nil, errorAt(child, "the two texts are equal")
		}
		if !slices.Contains(all, texts) {
			all = append(all, texts)
		}
	}
	return all, nil
}
