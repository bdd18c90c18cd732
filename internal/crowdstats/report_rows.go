package crowdstats

import (
	"io"
	"slices"
	"strconv"
	"time"

	"parascope/internal/crowd/studydata"
	"parascope/internal/dataset/export"
)

// WriteRows writes the paraphrases that the analysis took as our own crowd file, which imports to the same analysis.
func (r Report) WriteRows(w io.Writer, format export.Format) error {
	columns := []string{
		"condition", "original", "prompt", "paraphrase", "worker", "submission", "submitted_at", "seconds", "correct",
		"grammatical",
		"depth", "answer", "factor", "worker_seconds", "pay_cents", "bonus_cents", "simulated",
	}
	fixed, judges := len(columns), r.judgeColumns()
	for _, judge := range judges.names {
		columns = append(columns, "correct_"+judge, "grammatical_"+judge)
	}
	stints, factors := map[[2]string]studydata.Stint{}, map[string]string{}
	for _, stint := range r.Rows.Stints {
		stints[[2]string{stint.Condition, stint.Worker}] = stint
	}
	for _, c := range r.Conditions {
		factors[c.Name] = c.Factor
	}

	table := export.NewTable(w, format, columns...)
	for _, place := range r.byCondition() {
		stint := stints[[2]string{r.Rows.Paraphrases[place].Condition, r.Rows.Paraphrases[place].Worker}]
		p := r.Aliases.Paraphrase(r.Rows.Paraphrases[place])
		at, depth := "", (*int)(nil)
		if p.SubmittedAt != nil {
			at = p.SubmittedAt.UTC().Format(time.RFC3339Nano)
		}
		if p.Depth > 0 {
			depth = &p.Depth
		}
		row := append(make([]any, 0, len(columns)),
			p.Condition, p.Original, p.Prompt, p.Text, p.Worker, p.Submission, at, p.Seconds,
			verdictCell(r.Facts[place].Correct), verdictCell(r.Facts[place].Grammatical), depth, p.Answer,
			factors[p.Condition], stint.Seconds, stint.PayCents, stint.BonusCents, flag(r.Simulated))[:len(columns)]
		for i, rating := range p.Ratings {
			column := fixed + 2*judges.places[judgeName(p.Ratings, i)]
			row[column], row[column+1] = verdictCell(rating.Correct), verdictCell(rating.Grammatical)
		}
		table.Row(row...)
	}
	return table.Close()
}

// byCondition returns the places of the paraphrases that are not excluded, so that a file has the conditions in order.
func (r Report) byCondition() []int {
	order := map[string]int{}
	for i, c := range r.Conditions {
		order[c.Name] = i
	}
	var places []int
	for place, facts := range r.Facts {
		if !facts.Excluded {
			places = append(places, place)
		}
	}
	slices.SortStableFunc(places, func(a, b int) int { return order[r.item(a).Condition] - order[r.item(b).Condition] })
	return places
}

type judgeColumns struct {
	names  []string
	places map[string]int
}

func (r Report) judgeColumns() judgeColumns {
	judges := judgeColumns{places: map[string]int{}}
	for place, facts := range r.Facts {
		if facts.Excluded {
			continue
		}
		ratings := r.Aliases.Paraphrase(r.Rows.Paraphrases[place]).Ratings
		for i := range ratings {
			name := judgeName(ratings, i)
			if _, known := judges.places[name]; !known {
				judges.places[name], judges.names = len(judges.names), append(judges.names, name)
			}
		}
	}
	return judges
}

// judgeName names the columns of a rating. A judge without a name, or one who rated twice, goes by the rating's place.
func judgeName(ratings []studydata.Rating, i int) string {
	name := ratings[i].Judge
	if name == "" ||
		slices.ContainsFunc(ratings[:i], func(earlier studydata.Rating) bool { return earlier.Judge == name }) {
		return "unnamed" + strconv.Itoa(i+1)
	}
	return name
}

func verdictCell(verdict studydata.Verdict) *int {
	if verdict == studydata.Unjudged {
		return nil
	}
	return new(flag(verdict == studydata.Yes))
}
