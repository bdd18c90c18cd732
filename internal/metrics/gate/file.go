package gate

import (
	"fmt"
	"strings"

	"parascope/internal/base/fault"
)

// ParseFile reads a rule from each line of a file's text. A # starts a comment, and empty lines are passed over.
func ParseFile(name, text string) (rules []Rule, err error) {
	for i, line := range strings.Split(strings.TrimPrefix(text, "\ufeff"), "\n") {
		if line, _, _ = strings.Cut(line, "#"); strings.TrimSpace(line) == "" {
			continue
		}
		rule, err := Parse(line)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, i+1, err)
		}
		rules = append(rules, rule)
	}
	if len(rules) == 0 {
		return nil, fault.Invalid.Errorf("%s holds no rule: write one on each line, such as %s", name, examples)
	}
	return rules, nil
}
