package runs

import (
	"strings"

	"parascope/internal/base/fault"
	"parascope/internal/metrics/gate"
)

// MaxRules bounds the work of one gate.
const MaxRules = 100

// CleanRules checks and tidies a gate's rules. As in a file of rules, empty lines and comments are passed over.
func CleanRules(lines []string) (rules []string, err error) {
	for _, line := range lines {
		if line, _, _ = strings.Cut(line, "#"); strings.TrimSpace(line) == "" {
			continue
		}
		rule, err := gate.Parse(line)
		if err != nil {
			return nil, err
		}
		if rules = append(rules, rule.Text); len(rules) > MaxRules {
			return nil, fault.Invalid.Errorf("a gate takes at most %d rules", MaxRules)
		}
	}
	return rules, nil
}
