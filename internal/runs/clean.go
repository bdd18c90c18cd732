package runs

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"parascope/internal/base/fault"
	"parascope/internal/base/prose"
	"parascope/internal/metrics/report"
)

// Limits on what users type.
const (
	MaxNameLength  = 200 // characters in a name, a tag, a parameter or a list of families
	MaxNotesLength = 20_000
	maxTags        = 50
	maxParams      = 200
)

// CleanName tidies the spacing of a name that a user gave, and refuses one that cannot be shown on a line.
func CleanName(what, name string) (string, error) {
	name, err := cleanOptional(what, name)
	if err == nil && name == "" {
		return "", fault.Invalid.Errorf("the %s is empty: give it one", what)
	}
	return name, err
}

func cleanOptional(what, name string) (string, error) {
	name = prose.Tidy(name)
	return name, checkText(what, name, MaxNameLength)
}

func cleanNotes(notes string) (string, error) {
	notes = prose.Typed(notes)
	return notes, checkText("note", notes, MaxNotesLength)
}

func checkText(what, text string, limit int) error {
	if length := utf8.RuneCountInString(text); length > limit {
		return fault.Invalid.Errorf("the %s has %s characters: shorten it to %s",
			what, prose.Count(length), prose.Count(limit))
	}
	if !utf8.ValidString(text) ||
		strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }) {
		return fault.Invalid.Errorf("the %s holds a control character or bytes that are not UTF-8: type it again", what)
	}
	return nil
}

// edit sets a field to the cleaned form of what was typed, unless that is nil.
func edit[Value any](field, typed *Value, clean func(Value) (Value, error)) (err error) {
	if typed != nil {
		*field, err = clean(*typed)
	}
	return err
}

// cleanFamilies tidies a list of families such as "QQP, PAWS". The list may be empty.
func cleanFamilies(list string) (string, error) {
	return cleanOptional("list of families", report.JoinFamilies(list))
}

func cleanTags(typed []string) (tags []string, err error) {
	for _, tag := range typed {
		if tag, err = cleanOptional("tag", tag); err != nil {
			return nil, err
		}
		if strings.ContainsAny(tag, `,"`) {
			return nil, fault.Invalid.Errorf("the tag %q holds a comma or a quotation mark: leave it out", tag)
		}
		if tag != "" && !slices.ContainsFunc(tags, func(other string) bool { return strings.EqualFold(other, tag) }) {
			tags = append(tags, tag)
		}
		if len(tags) > maxTags {
			return nil, fault.Invalid.Errorf("a run takes at most %d tags", maxTags)
		}
	}
	return tags, nil
}

// ParseParams reads lines of the form name=value, and passes over empty ones.
func ParseParams(lines []string) (map[string]string, error) {
	params := map[string]string{}
	for _, line := range lines {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		name, value, found := strings.Cut(line, "=")
		name = strings.TrimSpace(name)
		if _, repeated := params[name]; repeated || !found {
			return nil, fault.Invalid.Errorf("cannot read the parameter %q: give each once, as in seed=42", line)
		}
		params[name] = value
	}
	return cleanParams(params)
}

func cleanParams(typed map[string]string) (params map[string]string, err error) {
	if len(typed) > maxParams {
		return nil, fault.Invalid.Errorf("a version takes at most %d parameters", maxParams)
	}
	params = map[string]string{}
	for name, value := range typed {
		if name, err = CleanName("parameter's name", name); err != nil {
			return nil, err
		}
		if params[name], err = cleanOptional("value of "+name, value); err != nil {
			return nil, err
		}
	}
	return params, nil
}
