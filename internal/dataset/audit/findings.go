package audit

import (
	"cmp"
	"fmt"
	"slices"

	"parascope/internal/base/prose"
	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
)

const keyBias = "selection_bias"

// Finding is one result of the audit, in a sentence.
type Finding struct {
	Key   string `json:"key"`
	Text  string `json:"text"`
	Fault bool   `json:"fault"`
	// Examples leads to the pairs behind it. Its kind is empty if there are none.
	Examples Query `json:"-"`
}

func (r *Report) findings() []Finding {
	return []Finding{r.Bias.finding(), r.repeatsFinding(), r.Duplicates.finding(), r.Conflicts.finding()}
}

// strongestOf returns the one of these measured signals that tells the label best.
func (b Bias) strongestOf(among []Signal) Signal {
	if at := slices.IndexFunc(among, func(s Signal) bool { return s.Key == b.Strongest }); at >= 0 {
		return among[at]
	}
	return slices.MaxFunc(among, func(x, y Signal) int { return cmp.Compare(x.lead(), y.lead()) })
}

// Shown returns the signals worth a chart: the most telling frequency and the shared partners, where they vary.
func (b Bias) Shown() []Signal {
	if b.Verdict == Undefined {
		return nil
	}
	last := len(counts) - 1
	return slices.DeleteFunc([]Signal{b.strongestOf(b.Signals[:last]), b.Signals[last]}, func(s Signal) bool {
		return len(s.Paraphrases) < 2
	})
}

func (b Bias) finding() Finding {
	finding := Finding{Key: keyBias, Fault: b.Verdict == Biased}
	if b.Verdict == Undefined {
		finding.Text = fmt.Sprintf("Selection bias cannot be measured: %s.", b.Signals[0].Undefined)
		return finding
	}
	at := slices.IndexFunc(b.Signals, func(s Signal) bool { return s.Key == b.Strongest })
	auc, phrase, direction := b.Signals[at].AUC, together.phrase, ""
	if at < len(counts) {
		phrase, direction = counts[at].phrase, " The higher the count, the likelier a paraphrase."
		if auc.Value < 0.5 {
			direction = " The lower the count, the likelier a paraphrase."
		}
	}
	switch {
	case b.Verdict == Biased:
		finding.Text = fmt.Sprintf("The labels can be guessed without reading the text, from %s: %s, where chance is 50.%s",
			phrase, describeAUC(auc), direction)
	case b.Verdict == Slight:
		finding.Text = fmt.Sprintf("There is a slight selection bias, in %s: %s, where chance is 50.%s",
			phrase, describeAUC(auc), direction)
	case b.Signals[at].lead() >= leastLead:
		finding.Text = fmt.Sprintf("No clear selection bias: the strongest signal has %s, "+
			"which chance could give on so few pairs.", describeAUC(auc))
	default:
		finding.Text = fmt.Sprintf("No selection bias was found: without the text, the strongest signal has %s, "+
			"where chance is 50.", describeAUC(auc))
	}
	if b.Verdict != NotFound {
		finding.Examples.Kind = b.strongestOf(b.Signals[:len(counts)]).Key
	}
	return finding
}

func (r *Report) repeatsFinding() Finding {
	first, second := r.Repeats[0], r.Repeats[1]
	finding := Finding{Key: KindRepeats, Text: "No sentence stands in the same position twice."}
	if first.Repeated+second.Repeated == 0 {
		return finding
	}
	most, other := first, second
	if first.Repeated == 0 || (second.Repeated > 0 && second.Most[0].Pairs > first.Most[0].Pairs) {
		most, other = second, first
	}
	also := "none does"
	if other.Repeated > 0 {
		also = prose.Counted(other.Repeated, "does", "do")
	}
	finding.Text = fmt.Sprintf("%s as sentence %d, up to %s times; as sentence %d, %s.",
		prose.Counted(most.Repeated, "sentence repeats", "sentences repeat"), most.Position, prose.Count(most.Most[0].Pairs),
		other.Position, also)
	finding.Examples = Query{Kind: KindRepeats, Position: most.Position}
	return finding
}

// finding sees no fault in a pair listed in both orders, which is what augmenting makes on purpose.
func (d Duplicates) finding() Finding {
	finding := Finding{Key: KindDuplicates, Text: "No pair is listed twice.", Fault: d.SameOrder > 0}
	switch {
	case d.SameOrder > 0:
		finding.Text = prose.Counted(d.SameOrder, "row repeats", "rows repeat") + " an earlier one."
		finding.Examples.Kind = KindDuplicates
		if d.Reversed > 0 {
			finding.Text += fmt.Sprintf(" %s listed in both orders.", prose.Counted(d.Reversed, "pair is", "pairs are"))
		}
	case d.Reversed > 0:
		finding.Text = fmt.Sprintf("%s listed in both orders, and none twice in one order.",
			prose.Counted(d.Reversed, "pair is", "pairs are"))
		finding.Examples.Kind = KindReversed
	}
	return finding
}

func (c Conflicts) finding() Finding {
	if c.Pairs == 0 {
		return Finding{Key: KindConflicts, Text: "No pair has conflicting labels."}
	}
	text := fmt.Sprintf("%s listed both as a paraphrase and as not one, in %s.",
		prose.Counted(c.Pairs, "pair is", "pairs are"), prose.Plural(c.Rows, "row"))
	return Finding{Key: KindConflicts, Text: text, Fault: true, Examples: Query{Kind: KindConflicts}}
}

// Finding says what is shared with the other dataset, which it calls by the given words.
func (o Overlap) Finding(other string) Finding {
	finding := Finding{Key: "overlap", Fault: o.Any(), Text: fmt.Sprintf("No pair or sentence is also in %s.", other)}
	switch {
	case o.Pairs.Value > 0:
		finding.Text = fmt.Sprintf("%s and %s are also in %s.", outOf(o.Pairs, "pair"), outOf(o.Sentences, "sentence"), other)
		if o.Contradicted > 0 {
			finding.Text += fmt.Sprintf(" %s the opposite label there.", prose.Counted(o.Contradicted, "pair has", "pairs have"))
		}
		finding.Examples.Kind = KindSharedPairs
	case o.Any():
		verb := "are"
		if *o.Sentences.Count == 1 {
			verb = "is"
		}
		finding.Text = fmt.Sprintf("%s %s also in %s. That touches %s, though no whole pair is shared.",
			outOf(o.Sentences, "sentence"), verb, other, prose.Plural(*o.Touched.Count, "pair"))
		finding.Examples.Kind = KindSharedSentences
	}
	return finding
}

func outOf(figure metrics.Figure, noun string) string {
	return fmt.Sprintf("%s of %s (%s%%)",
		prose.Count(*figure.Count), prose.Plural(figure.Total, noun), report.Percent(figure.Value))
}
