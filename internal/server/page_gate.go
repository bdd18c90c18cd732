package server

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"

	"parascope/internal/metrics"
	"parascope/internal/metrics/gate"
	"parascope/internal/metrics/report"
	"parascope/internal/runs"
	"parascope/internal/runs/analysis"
)

type gatePage struct {
	runFrame
	feedback
	Predecessor *analysis.Predecessor
	Rules       []string
	Text        string // of the rules, as typed
	Suggested   bool   // nobody chose the rules
	Checks      []ruleCheck
	Warnings    []string
}

// ruleCheck is a rule's outcome, or in Detail why it has none.
type ruleCheck struct {
	gate.Outcome
	Unchecked bool
}

// showGate checks the rules in the URL, or else the model's own, or else suggested ones.
func (s *Server) showGate(c *gin.Context, frame runFrame) error {
	return s.gatePage(c, frame, c.Query("rules"), nil)
}

func (s *Server) gatePage(c *gin.Context, frame runFrame, typed string, problem error) (err error) {
	ctx, page := c.Request.Context(), gatePage{runFrame: frame, Text: typed, Rules: frame.Run.Version.Model.Rules}
	if page.Predecessor, err = frame.Predecessor(ctx); err != nil {
		return err
	}
	if strings.TrimSpace(typed) != "" {
		var unread error
		if page.Rules, unread = runs.CleanRules(strings.Split(typed, "\n")); unread != nil {
			problem = unread
		}
	} else {
		if page.Suggested = len(page.Rules) == 0; page.Suggested {
			page.Rules = suggestRules(frame.Run.Summary.Model, page.Predecessor)
		}
		page.Text = strings.Join(page.Rules, "\n")
	}
	page.feedback = s.turnBack(problem)
	// One at a time, so that a rule that cannot be checked does not hide the others.
	for _, rule := range page.Rules {
		result, err := s.analyst.Gate(ctx, frame.Run.ID, []string{rule})
		if err != nil {
			page.Checks = append(page.Checks, ruleCheck{gate.Outcome{Rule: rule, Detail: asSentence(s.turnBack(err).Error)}, true})
		} else {
			page.Checks, page.Warnings = append(page.Checks, ruleCheck{Outcome: result.Outcomes[0]}), result.Warnings
		}
	}
	return s.form(c, "gate", page, page.feedback)
}

// suggestRules asks a version to be no worse than its predecessor, and a first version to agree with itself.
func suggestRules(figures metrics.Summary, predecessor *analysis.Predecessor) (rules []string) {
	if predecessor == nil {
		return []string{"reverse_flips <= 2%", "identical_rejected <= 1%"}
	}
	for _, key := range []metrics.Key{metrics.Accuracy, metrics.F1, metrics.ReverseFlips, metrics.IdenticalRejected} {
		if figures.Metrics[key] != nil {
			rules = append(rules, fmt.Sprintf("%s no worse than %s by more than 1 point", key, predecessor.Kind))
		}
	}
	return rules
}

// Headline never reads as a pass while a rule is unchecked.
func (p gatePage) Headline() string {
	var failed, unchecked int
	for _, check := range p.Checks {
		if check.Unchecked {
			unchecked++
		} else if !check.Passed {
			failed++
		}
	}
	name, rules := p.Run.Label(), report.Plural(len(p.Checks), "rule")
	switch {
	case failed > 0:
		return fmt.Sprintf("%s fails %d of %s on %s.", name, failed, rules, p.Run.Dataset.Name)
	case unchecked > 0:
		return fmt.Sprintf("%d of %s cannot be checked, so %s has not passed.", unchecked, rules, name)
	}
	return fmt.Sprintf("%s passes %d of %s on %s.", name, len(p.Checks), rules, p.Run.Dataset.Name)
}

// Kept says whether the rules in view are the model's own.
func (p gatePage) Kept() bool {
	return len(p.Rules) > 0 && slices.Equal(p.Rules, p.Run.Version.Model.Rules)
}

// Command checks the model's latest version in the same way.
func (p gatePage) Command() string {
	name := p.Run.Version.Model.Name
	if p.Run.VersionID == runs.BagOfWordsID {
		name = runs.BagOfWordsID
	}
	command := "dashboard gate --model " + shellQuote(name) + " --dataset " + shellQuote(p.Run.Dataset.Name)
	if p.Kept() {
		return command
	}
	for _, rule := range p.Rules {
		command += " \\\n  --rule " + shellQuote(rule)
	}
	return command
}

// Figures lists what a rule can be about.
func (gatePage) Figures() []metrics.Key { return metrics.AllKeys }

// keepRules makes the typed rules the model's own. With none, it has none again.
func (s *Server) keepRules(c *gin.Context, frame runFrame) error {
	fields, err := postedFields(c)
	if err != nil {
		return err
	}
	update := runs.VersionUpdate{Rules: new(strings.Split(fields.Get("rules"), "\n"))}
	if err := s.Catalog.UpdateVersion(c.Request.Context(), frame.Run.VersionID, update); err != nil {
		return s.gatePage(c, frame, fields.Get("rules"), err)
	}
	return redirect(c, frame.Link("/gate"))
}
