package audit

import (
	"bytes"
	"fmt"
	"io"
	"text/tabwriter"

	"parascope/internal/base/prose"
	"parascope/internal/dataset"
	"parascope/internal/metrics/report"
)

// Comparison is the overlap with a named dataset, with its first examples.
type Comparison struct {
	Name    string `json:"name"`
	Finding string `json:"finding"`
	Overlap
	Examples []Example `json:"examples"`
}

// Comparison describes the match, with at most so many examples.
func (m *Match) Comparison(name string, examples int) Comparison {
	finding := m.Finding(name)
	return Comparison{name, finding.Text, m.Overlap, m.own.firstExamples(finding, m, examples)}
}

// FirstExamples returns at most so many examples of each finding, by its key.
func (a *Audit) FirstExamples(limit int) map[string][]Example {
	examples := map[string][]Example{}
	for _, finding := range a.Report().Findings {
		examples[finding.Key] = a.firstExamples(finding, nil, limit)
	}
	return examples
}

func (a *Audit) firstExamples(finding Finding, match *Match, limit int) []Example {
	selection, err := a.Select(finding.Examples, match)
	if err != nil { // a finding without examples names no kind
		return []Example{}
	}
	return selection.Page(0, limit)
}

// WriteText prints the audit for a terminal.
func (r *Report) WriteText(w io.Writer, name string, examples map[string][]Example, against []Comparison) error {
	var text bytes.Buffer
	fmt.Fprintf(&text, "Audit of %s\n%s, %s, %s unlabelled, %s\n", name, prose.Plural(r.Dataset.Pairs, "pair"),
		prose.Plural(r.Dataset.Positives, "paraphrase"), prose.Count(r.Dataset.Unlabelled),
		prose.Plural(r.Dataset.Sentences, "distinct sentence"))
	for _, finding := range r.Findings {
		fmt.Fprintf(&text, "\n%s\n", finding.Text)
		switch finding.Key {
		case keyBias:
			r.Bias.writeTable(&text)
		case KindRepeats:
			r.writeRepeats(&text)
			continue
		}
		writeExamples(&text, examples[finding.Key])
	}
	for _, other := range against {
		fmt.Fprintf(&text, "\n%s\n", other.Finding)
		writeExamples(&text, other.Examples)
	}
	_, err := text.WriteTo(w)
	return err
}

func (b Bias) writeTable(text *bytes.Buffer) {
	if b.Verdict == Undefined {
		return
	}
	columns := tabwriter.NewWriter(text, 0, 0, 2, ' ', 0)
	fmt.Fprintf(columns, "  Signal\t%6s\t95%% interval\tCases\tVerdict\n", "AUC")
	for _, s := range b.Signals {
		fmt.Fprintf(columns, "  %s\t%6s\t%s\t%s\t%s\n",
			s.Name, report.Value(s.AUC), report.Interval(s.AUC), report.Cases(s.AUC), s.VerdictText())
	}
	_ = columns.Flush() // a buffer takes every write
}

// VerdictText gives the verdict in words, or the reason that there is none.
func (s Signal) VerdictText() string {
	return map[string]string{
		Biased: "biased", Slight: "slight bias", NotFound: "no clear bias", Undefined: s.Undefined,
	}[s.Verdict]
}

func (r *Report) writeRepeats(text *bytes.Buffer) {
	const listed = 5
	for _, repeats := range r.Repeats {
		for _, s := range repeats.Most[:min(len(repeats.Most), listed)] {
			fmt.Fprintf(text, "  %6s × sentence %d  %s\n", prose.Count(s.Pairs), repeats.Position, prose.Excerpt(s.Text))
		}
	}
}

func writeExamples(text *bytes.Buffer, examples []Example) {
	labels := map[dataset.Label]string{
		dataset.Paraphrase: "paraphrase", dataset.NotParaphrase: "not a paraphrase", dataset.Unlabelled: "unlabelled",
	}
	for _, e := range examples {
		fmt.Fprintf(text, "  pair %s, %s\n    %s\n    %s\n",
			prose.Count(e.Pair), labels[e.LabelValue()], prose.Excerpt(e.Sentence1), prose.Excerpt(e.Sentence2))
	}
}
