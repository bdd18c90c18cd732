package dataset

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"parascope/internal/base/prose"
)

// labelRule says what each value of a labelSet means.
type labelRule struct {
	verdicts    []verdict
	description string
	// classes is set where each value has a meaning of its own, which the user can change.
	classes bool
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
		rule.verdicts[i] = verdict{label: value.plain}
		if value.kind != missingLabel && !value.named {
			rule.verdicts[i] = judge(value)
		}
	}
	return rule
}

// labelRule settles what the labels mean. It never leaves one class while another value could be the second.
func (b *builder) labelRule() (labelRule, error) {
	labels, opts := &b.labels, b.opts
	labels.name(listed(opts.Unlabelled), Unlabelled)
	labels.name(listed(opts.Negative), NotParaphrase)
	labels.name(listed(opts.Positive), Paraphrase)
	if b.table.shape.Scale || labels.rows(func(v labelValue) bool { return v.number < 0 && v.number != -1 }) > 0 {
		labels.update(isMinusOne, func(v *labelValue) { v.kind = numberLabel }) // the low end of a scale
	}
	if 10*labels.rows(isCategory) > len(b.origins) { // among which "none" is one more
		labels.update(func(v labelValue) bool { return v.isOpen() && v.key == "none" },
			func(v *labelValue) { v.kind = wordLabel })
	}
	rule, err := b.chooseRule()
	if err != nil || rule.has(Paraphrase) == rule.has(NotParaphrase) {
		return rule, err
	}
	switch open := labels.rows(labelValue.isOpen) > 0; {
	case opts.PositiveFrom != nil:
		labels.name(isMinusOne, NotParaphrase)
	case len(opts.Positive) > 0: // the user has said which mean a paraphrase, so the rest do not
		_ = labels.name(func(v labelValue) bool { return v.isOpen() && v.key != Blank }, NotParaphrase) ||
			labels.name(labelValue.isOpen, NotParaphrase)
	case open || (len(opts.Negative) > 0 && labels.rows(isUnsettled) > 0):
		return rule, b.askPositive(fmt.Sprintf("The labels in %s are %s, which as they stand make only one class.",
			b.labelColumn(), quoteList(textsOf(labels.distinct(true)))), labelValue.isOpen)
	}
	return b.chooseRule()
}

func isUnsettled(v labelValue) bool { return v.kind != missingLabel && !v.named }

func isCategory(v labelValue) bool {
	return v.kind == wordLabel && parseLabel(v.text).kind == wordLabel && parseLabel(v.text).plain == Unlabelled
}

func (r labelRule) has(label Label) bool { return slices.Contains(r.verdicts, verdict{label: label}) }

// keysOf parses the labels that the user has listed.
func keysOf(texts []string) (keys []string) {
	for i := 0; i < len(texts); i++ {
		text := strings.TrimSpace(texts[i])
		if i+1 < len(texts) && votesPattern.MatchString(text+","+texts[i+1]) { // a command line splits "(5,6)"
			i++
			text += "," + texts[i]
		}
		keys = append(keys, parseLabel(text).key)
	}
	return keys
}

func listed(texts []string) func(labelValue) bool {
	keys := keysOf(texts)
	return func(v labelValue) bool { return slices.Contains(keys, v.key) }
}

func (b *builder) chooseRule() (labelRule, error) {
	labels := &b.labels
	labelled := len(b.origins) - labels.rowsOf(missingLabel)
	plain := labels.rows(func(v labelValue) bool { return v.plain != Unlabelled })
	otherNumbers := labels.rows(func(v labelValue) bool { return v.kind == numberLabel && v.plain == Unlabelled })
	switch {
	case labelled == 0 || b.columns.label == noColumn:
		return labelRule{verdicts: slices.Repeat([]verdict{{label: Unlabelled}}, len(labels.values))}, nil
	case b.opts.PositiveFrom != nil:
		return b.cutRule(*b.opts.PositiveFrom)
	case labels.rows(isUnsettled) == 0:
		return b.classRule(unreadable), nil
	case len(b.opts.Positive) > 0:
		return b.listedRule()
	case 5*labels.rowsOf(votesLabel) >= 4*labelled:
		return b.votesRule()
	case b.graded():
		low, high, _ := labels.span()
		return labelRule{}, b.askCut(fmt.Sprintf("The labels in %s are scores from %s to %s.",
			b.labelColumn(), formatNumber(low), formatNumber(high)))
	case SoundsNegative(b.table.headings[b.columns.label]):
		return labelRule{}, b.askPositive(fmt.Sprintf("By its name, %s may mark the pairs that are not paraphrases.",
			b.labelColumn()), isUnsettled)
	// A few words among numbers, or very few among known words, are slips. Anything more is a class of its own.
	case otherNumbers == 0 && (b.mostlyNumbers() || 50*(labelled-plain) <= plain):
		return b.classRule(func(value labelValue) verdict {
			if value.plain == Unlabelled {
				return unreadable(value)
			}
			return verdict{label: value.plain}
		}), nil
	}
	return labelRule{}, b.askPositive(
		fmt.Sprintf("The labels in %s are %s.", b.labelColumn(), quoteList(textsOf(labels.distinct(true)))),
		func(v labelValue) bool { return v.kind == numberLabel && !v.named }) // on a scale, 1 may be the worst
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
	values := b.labels.distinct(false)
	hasFraction := slices.ContainsFunc(values, func(v labelValue) bool { return v.number != math.Trunc(v.number) })
	return b.mostlyNumbers() && (hasFraction || len(values) > mostClasses)
}

func textsOf(values []labelValue) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = value.text
	}
	return texts
}

// classRule judges the values that the user has not named, and says which mean a paraphrase and which do not.
func (b *builder) classRule(judge func(labelValue) verdict) labelRule {
	rule := b.labels.rule("", judge)
	texts := map[verdict][]string{}
	for _, value := range b.labels.distinct(false) {
		said := rule.verdicts[value.index]
		texts[said] = append(texts[said], value.text)
	}
	switch yes, no := texts[paraphraseIf(true)], texts[paraphraseIf(false)]; {
	case no == nil:
		rule.description = quoteList(yes) + " means a paraphrase"
	case yes == nil:
		rule.description = quoteList(no) + " means no paraphrase"
	default:
		rule.description = quoteList(yes) + " means a paraphrase and " + quoteList(no) + " does not"
	}
	rule.classes = true
	return rule
}

// listedRule takes the labels that the user has not named for no paraphrase, unless those are listed too.
func (b *builder) listedRule() (labelRule, error) {
	values := b.labels.distinct(false)
	absent := slices.DeleteFunc(keysOf(b.opts.Positive), func(key string) bool {
		return slices.ContainsFunc(values, func(v labelValue) bool { return v.key == key })
	})
	if len(absent) > 0 { // it may be a misspelling of one of the rest
		return labelRule{},
			b.askPositive(fmt.Sprintf("No row has the label %s in %s.", quoteList(absent), b.labelColumn()), isUnsettled)
	}
	if _, high, _ := b.labels.span(); b.graded() &&
		!slices.ContainsFunc(values, func(v labelValue) bool { return v.named && v.number == high }) {
		return labelRule{},
			b.askCut(fmt.Sprintf("The labels in %s are scores up to %s, so %s alone would leave out the higher ones.",
				b.labelColumn(), formatNumber(high), quoteList(b.opts.Positive)))
	}
	numeric, rest := b.mostlyNumbers(), b.labels.rows(isUnsettled)
	isSlip := func(v labelValue) bool {
		return (numeric && v.kind != numberLabel) || (len(b.opts.Negative) > 0 && 50*rest <= len(b.origins)-rest)
	}
	unnamed := slices.DeleteFunc(values, func(v labelValue) bool { return v.named || isSlip(v) })
	if len(b.opts.Negative) > 0 && len(unnamed) > 0 {
		return labelRule{},
			b.askPositive(fmt.Sprintf("No meaning is given for %s in %s.", quoteList(textsOf(unnamed)), b.labelColumn()),
				isUnsettled)
	}
	return b.classRule(func(value labelValue) verdict {
		if isSlip(value) {
			return unreadable(value)
		}
		return paraphraseIf(false)
	}), nil
}

func (b *builder) cutRule(cut float64) (labelRule, error) {
	low, high, found := b.labels.span()
	switch {
	case !found:
		return labelRule{}, b.askPositive(fmt.Sprintf("The labels in %s are not scores, so they cannot be cut at %s.",
			b.labelColumn(), formatNumber(cut)), isUnsettled)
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
