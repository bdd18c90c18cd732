package crowdstats

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"parascope/internal/base/prose"
)

// Section is the rows of the table that change one factor.
type Section struct {
	Factor     string
	Conditions []*Condition
}

// Sections returns the baseline alone, and then the other conditions by factor.
func (r *Result) Sections() []Section {
	base := r.Condition(r.Baseline)
	if base == nil {
		return nil
	}
	sections, places := []Section{{Conditions: []*Condition{base}}}, map[string]int{"": 0}
	for i := range r.Conditions {
		c := &r.Conditions[i]
		if c == base {
			continue
		}
		if _, known := places[c.Factor]; !known {
			places[c.Factor], sections = len(sections), append(sections, Section{Factor: c.Factor})
		}
		section := &sections[places[c.Factor]]
		section.Conditions = append(section.Conditions, c)
	}
	return sections
}

// Size says how large the study is: "2,600 paraphrases in 13 conditions by 260 workers".
func (r *Result) Size() string {
	size := prose.Plural(r.Paraphrases, "paraphrase") + " in " + prose.Plural(len(r.Conditions), "condition")
	if r.Workers > 0 {
		size += " by " + prose.Plural(r.Workers, "worker")
	}
	return size
}

// Sentences says in words what the breakdowns and the judges' agreement show.
func (r *Result) Sentences() []string {
	var sentences []string
	b := r.Breakdowns
	for _, c := range []*Concentration{b.Errors, b.Ungrammatical, b.PromptErrors} {
		if c != nil {
			sentences = append(sentences, c.Sentence)
		}
	}
	for _, sentence := range []string{r.Agreement.Sentence(), b.AnswerSentence(), b.costSentence()} {
		if sentence != "" {
			sentences = append(sentences, sentence)
		}
	}
	return sentences
}

// Sentence is empty when neither agreement is defined.
func (a Agreements) Sentence() string {
	var parts []string
	for i, agreement := range []Agreement{a.Correct, a.Grammatical} {
		if agreement.Value != nil {
			parts = append(parts,
				fmt.Sprintf("%s on %s (%s)", agreement.Text(), []string{"meaning", "grammar"}[i], agreement.Name()))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return "Before any consensus, the judges' agreement is " + list(parts) + "."
}

// AnswerSentence is empty when no answers were shown.
func (b Breakdowns) AnswerSentence() string {
	used, shown := 0, 0
	for _, use := range b.AnswerUse {
		used, shown = used+*use.Count, shown+use.N
	}
	if shown == 0 {
		return ""
	}
	return fmt.Sprintf("Where an answer was shown, %s of the paraphrases use it (%s of %s).",
		percent(float64(used)/float64(shown)), prose.Count(used), prose.Count(shown))
}

// costSentence is empty when no pay is recorded.
func (b Breakdowns) costSentence() string {
	cost := b.TotalCost
	if cost == nil {
		return ""
	}
	text := "The workers' pay comes to " + Dollars(cost.Total)
	if cost.Bonus != nil {
		text += ", " + Dollars(*cost.Bonus) + " of it bonuses"
	}
	var rates []string
	if cost.PerUseful != nil {
		rates = append(rates, Dollars(*cost.PerUseful)+" for each correct, distinct paraphrase")
	}
	if cost.HourlyWage != nil {
		rates = append(rates, Dollars(*cost.HourlyWage)+" an hour")
	}
	if len(rates) > 0 {
		text += ": " + list(rates)
	}
	if cost.PerUseful != nil && cost.Unjudged > 0 {
		text += ". With " + prose.Plural(cost.Unjudged, "paraphrase") + " unjudged, the cost of a correct one may be lower"
	}
	return text + "."
}

// WriteText prints the findings and the table for a terminal. The warnings are left to the caller.
func (r *Result) WriteText(w io.Writer) error {
	var text bytes.Buffer
	say := func(lines ...string) {
		for _, line := range lines {
			text.WriteString(prose.Printable(line) + "\n")
		}
	}
	if r.Simulated {
		say(SimulatedNotice)
	}
	say(r.Size()+"; the baseline is "+r.Baseline, "")
	for _, finding := range r.Findings {
		say(finding.Text)
	}
	say("")
	if err := r.writeTable(&text); err != nil {
		return err
	}
	say("", "Time is in seconds, and the rest times 100.")
	if notes := r.Notes(); len(notes) > 0 {
		say("In brackets is p after Holm's adjustment: * marks one below 0.05, and † one below 0.01.")
		say(notes...)
	}
	say(r.Gaps()...)
	if sentences := r.Sentences(); len(sentences) > 0 {
		say("")
		say(sentences...)
	}
	for line := range strings.Lines(text.String()) {
		if _, err := fmt.Fprintln(w, strings.TrimRight(line, " \n")); err != nil {
			return err
		}
	}
	return nil
}

func (r *Result) writeTable(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "Condition\t    n\t")
	for _, key := range Keys {
		fmt.Fprintf(table, "%5s\t", key.Name())
	}
	for _, section := range r.Sections() {
		indent := ""
		if section.Factor != "" {
			fmt.Fprint(table, "\n"+prose.Printable(section.Factor)+strings.Repeat("\t", columns+2))
			indent = "  "
		}
		for _, c := range section.Conditions {
			fmt.Fprintf(table, "\n%s%s\t%5s\t", indent, prose.Printable(c.Name), prose.Count(c.Paraphrases))
			for _, key := range Keys {
				fmt.Fprint(table, cellText(key, c.Metrics[key]), "\t")
			}
		}
	}
	fmt.Fprintln(table)
	return table.Flush()
}

func cellText(key Key, cell *Cell) string {
	if cell == nil {
		return fmt.Sprintf("%5s", prose.Dash)
	}
	mark := " "
	if cell.Strong {
		mark = "†"
	} else if cell.Significant {
		mark = "*"
	}
	text := fmt.Sprintf("%5s%s", key.Format(cell.Value), mark)
	if cell.PHolm != nil {
		text += " (" + FormatP(cell.PHolm) + ")"
	}
	return text
}
