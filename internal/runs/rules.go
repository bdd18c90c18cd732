package runs

import (
	"context"
	"strings"
	"time"

	"gorm.io/gorm"

	"parascope/internal/base/fault"
	"parascope/internal/metrics/gate"
	"parascope/internal/store"
)

// MaxRules bounds the work of one gate.
const MaxRules = 100

// RuleRevision is a model's rules as somebody kept them, with their comments. None is ever changed or removed.
type RuleRevision struct {
	ModelID string `json:"-" gorm:"primaryKey"`
	Number  int    `json:"revision" gorm:"primaryKey;autoIncrement:false"`
	Text    string `json:"text"`
	Author
	CreatedAt time.Time `json:"created_at"`
}

// ParseRules reads a gate's rules. As in a file of rules, empty lines and comments are passed over.
func ParseRules(lines []string) (rules []gate.Rule, err error) {
	for _, line := range lines {
		if line = gate.Uncommented(line); line == "" {
			continue
		}
		rule, err := gate.Parse(line)
		if err != nil {
			return nil, err
		}
		if rules = append(rules, rule); len(rules) > MaxRules {
			return nil, fault.Invalid.Errorf("a gate takes at most %d rules", MaxRules)
		}
	}
	return rules, nil
}

// FindRuleRevisions returns the history of a model's rules, the newest first. Rules that were kept before there was a
// history are its revision 0.
func (c *Catalog) FindRuleRevisions(ctx context.Context, model Model) ([]RuleRevision, error) {
	if model.RulesRevision == 0 && len(model.Rules) > 0 {
		return []RuleRevision{model.firstRevision()}, nil
	}
	return store.All[RuleRevision](c.read(ctx).Where("model_id = ?", model.ID).Order("number DESC"))
}

func (m Model) firstRevision() RuleRevision {
	return RuleRevision{ModelID: m.ID, Text: strings.Join(m.Rules, "\n"), CreatedAt: m.CreatedAt}
}

// keepRules adds a revision. seen, if set, is the one that the user started from.
func (tx Tx) keepRules(model *Model, lines []string, seen *int) error {
	text, err := cleanNotes(strings.Join(lines, "\n"))
	if err != nil {
		return err
	}
	rules, err := ParseRules(strings.Split(text, "\n"))
	if err != nil {
		return err
	}
	latest, err := store.Take[RuleRevision](tx.Where("model_id = ?", model.ID).Order("number DESC"), nil)
	switch {
	case err != nil || latest != nil && latest.Text == text:
		return err
	case seen != nil && *seen != model.RulesRevision:
		return fault.Conflict.Errorf("somebody changed the rules of %s after you opened them, so yours were not kept: "+
			"read theirs, and keep yours again to replace them", model.Name)
	case latest == nil && len(model.Rules) > 0:
		if err := tx.Session(&gorm.Session{SkipHooks: true}).Create(new(model.firstRevision())).Error; err != nil {
			return err
		}
	}
	model.Rules, model.RulesRevision = gate.Texts(rules), model.RulesRevision+1
	return tx.Create(&RuleRevision{ModelID: model.ID, Number: model.RulesRevision, Text: text}).Error
}
