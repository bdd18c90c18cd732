package dataset

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"parascope/internal/base/prose"
)

// labelRule says what each value of a labelSet means.
type labelRule struct {
	verdicts             []verdict
	description, warning string
}

// verdict is a label, or the reason to skip the rows that have a value.
type verdict struct {
	label     Label
	skip      string
	debatable bool
}

func paraphraseIf(condition bool) verdict {
	return verdict{label: Label(countIf(condition))}
}

func unreadable(value labelValue) verdict {
	return verdict{skip: fmt.Sprintf("has the label %q, which is unlike the others", prose.Excerpt(value.text))}
}

// rule applies judge to each value that is not missing.
func (s *labelSet) rule(description string, judge func(labelValue) verdict) labelRule {
	rule := labelRule{description: description, verdicts: make([]verdict, len(s.values))}
	for i, value := range s.values {
		rule.verdicts[i] = verdict{label: Unlabelled}
		if value.kind != missingLabel {
			rule.verdicts[i] = judge(value)
		}
	}
	return rule
}

func (b *builder) labelRule(opts Options) (labelRule, error) {
	labels := &b.labels
	if labels.rows(func(v labelValue) bool { return v.number < 0 && v.number != -1 }) > 0 {
		labels.countMinusOne() // the low end of a scale
	}
	labelled := len(b.origins) - labels.rowsOf(missingLabel)
	switch {
	case len(opts.Positive) > 0 && opts.PositiveFrom != nil:
		return labelRule{},
			errors.New("give either the labels that mean a paraphrase (--positive) or the lowest score that does " +
				"(--positive-from), not both")
	case labelled == 0:
		return labels.rule("", nil), nil
	case len(opts.Positive) > 0:
		return b.listedRule(opts.Positive)
	case opts.PositiveFrom != nil:
		return b.cutRule(*opts.PositiveFrom)
	case 5*labels.rowsOf(votesLabel) >= 4*labelled:
		return b.votesRule()
	}

	// A few words among numbers, or very few among known words, are slips. Anything more is a class of its own.
	plain := labels.rows(func(v labelValue) bool { return v.plain != Unlabelled })
	otherNumbers := labels.rows(func(v labelValue) bool { return v.kind == numberLabel && v.plain == Unlabelled })
	if otherNumbers == 0 && (b.mostlyNumbers() || 50*(labelled-plain) <= plain) {
		return b.plainRule(), nil
	}
	return labelRule{}, b.askMeaning()
}

func (b *builder) labelColumn() string {
	return b.data.Layout.mention(b.data.Layout.Label)
}

func (b *builder) mostlyNumbers() bool {
	return b.labels.rowsOf(numberLabel) >= 4*(b.labels.rowsOf(wordLabel)+b.labels.rowsOf(votesLabel))
}

// graded says whether the labels are scores on a scale, and not a few classes.
func (b *builder) graded() bool {
	const mostClasses = 10
	values := b.labels.distinct()
	hasFraction := slices.ContainsFunc(values, func(v labelValue) bool { return v.number != math.Trunc(v.number) })
	return b.mostlyNumbers() && (hasFraction || len(values) > mostClasses)
}

func (b *builder) askMeaning() *Question {
	if b.graded() {
		low, high, _ := b.labels.span()
		return b.askCut(fmt.Sprintf("The labels in %s are scores from %s to %s.",
			b.labelColumn(), formatNumber(low), formatNumber(high)))
	}
	return b.askPositive(fmt.Sprintf("The labels in %s are %s.", b.labelColumn(), quoteList(textsOf(b.labels.distinct()))))
}

func textsOf(values []labelValue) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = value.text
	}
	return texts
}

// describeClasses says which values mean a paraphrase and which do not.
func describeClasses(values []labelValue, judge func(labelValue) verdict) string {
	var yes, no []string
	for _, value := range values {
		if v := judge(value); v.skip == "" && v.label == Paraphrase {
			yes = append(yes, value.text)
		} else if v.skip == "" {
			no = append(no, value.text)
		}
	}
	switch {
	case no == nil:
		return quoteList(yes) + " means a paraphrase"
	case yes == nil:
		return quoteList(no) + " means no paraphrase"
	}
	return quoteList(yes) + " means a paraphrase and " + quoteList(no) + " does not"
}

// onlyPlusAndMinusOne reports whether the labels are 1 and -1, where -1 may well mean "no".
func (b *builder) onlyPlusAndMinusOne() bool {
	minus := b.labels.rows(func(v labelValue) bool { return v.number == -1 })
	return minus > 0 && b.labels.rows(func(v labelValue) bool { return v.kind != missingLabel && v.number != 1 }) == 0
}

func (b *builder) plainRule() labelRule {
	judge := func(value labelValue) verdict {
		if value.plain == Unlabelled {
			return unreadable(value)
		}
		return verdict{label: value.plain}
	}
	rule := b.labels.rule(describeClasses(b.labels.distinct(), judge), judge)
	if b.onlyPlusAndMinusOne() {
		rule.warning = "the labels are 1 and -1, and -1 was read as unlabelled. If it means no paraphrase, write it as 0, " +
			"or name 1 as the paraphrase label (--positive 1)."
	}
	return rule
}

func (b *builder) listedRule(positive []string) (labelRule, error) {
	// A command line splits "(5,6)" at its comma.
	positive = slices.Clone(positive)
	for i := 0; i+1 < len(positive); i++ {
		if joined := positive[i] + "," + positive[i+1]; votesPattern.MatchString(joined) {
			positive = slices.Replace(positive, i, i+2, joined)
		}
	}
	listed := make(map[string]bool)
	for _, text := range positive {
		listed[parseLabel(strings.TrimSpace(text)).key] = true
	}
	if listed["-1"] || b.onlyPlusAndMinusOne() {
		b.labels.countMinusOne()
	}
	values := b.labels.distinct()
	absent := slices.DeleteFunc(slices.Clone(positive), func(text string) bool {
		key := parseLabel(strings.TrimSpace(text)).key
		return slices.ContainsFunc(values, func(v labelValue) bool { return v.key == key })
	})
	if len(absent) == len(positive) {
		return labelRule{}, b.askPositive(fmt.Sprintf("No row has the label %s in %s.", quoteList(absent), b.labelColumn()))
	}
	if _, high, _ := b.labels.span(); b.graded() &&
		!slices.ContainsFunc(values, func(v labelValue) bool { return listed[v.key] && v.number == high }) {
		return labelRule{},
			b.askCut(fmt.Sprintf("The labels in %s are scores up to %s, so %s alone would leave out the higher ones.",
				b.labelColumn(), formatNumber(high), quoteList(positive)))
	}
	numeric := b.mostlyNumbers()
	judge := func(value labelValue) verdict {
		if numeric && value.kind != numberLabel && !listed[value.key] {
			return unreadable(value)
		}
		return paraphraseIf(listed[value.key])
	}
	rule := b.labels.rule(describeClasses(values, judge), judge)
	if len(absent) > 0 {
		rule.warning = fmt.Sprintf("no row has the label %s; check its spelling.", quoteList(absent))
	}
	return rule, nil
}

func (b *builder) cutRule(cut float64) (labelRule, error) {
	low, high, found := b.labels.span()
	switch {
	case !found:
		return labelRule{}, b.askPositive(fmt.Sprintf("The labels in %s are not scores, so they cannot be cut at %s.",
			b.labelColumn(), formatNumber(cut)))
	case math.IsNaN(cut) || cut > high:
		return labelRule{}, b.askCut(fmt.Sprintf("The scores in %s run from %s to %s, so none reaches %s.",
			b.labelColumn(), formatNumber(low), formatNumber(high), formatNumber(cut)))
	}
	return b.labels.rule(formatNumber(cut)+" or more means a paraphrase", func(value labelValue) verdict {
		grade, isGrade := value.grade()
		if !isGrade {
			return unreadable(value)
		}
		return paraphraseIf(grade >= cut)
	}), nil
}
