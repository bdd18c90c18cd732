package explore

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"parascope/internal/base/fault"
	"parascope/internal/base/prose"
	"parascope/internal/metrics"
)

// The queries that a list can show.
const (
	ShowQualified = "qualified"
	ShowOutscored = "outscored"
	ShowAll       = "all"
)

// Shows lists them for a menu.
var Shows = []Choice{
	{Value: ShowQualified, Name: "Queries that qualify"},
	{Value: ShowOutscored, Name: "Self not first"},
	{Value: ShowAll, Name: "All queries"},
}

// QuerySearch chooses queries, which come worst first.
type QuerySearch struct {
	Show   string      // a value of Shows
	Figure metrics.Key // of metrics.QueryKeys, by which a query is worst
	Search string      // words that must all occur in the query
}

// ParseQuerySearch reads a search from a URL's parameters.
func ParseQuerySearch(values url.Values) (QuerySearch, error) {
	search := QuerySearch{
		Show:   cmp.Or(values.Get("show"), ShowQualified),
		Figure: metrics.Key(cmp.Or(values.Get("figure"), string(metrics.MAP))), Search: values.Get("q"),
	}
	switch {
	case !slices.Contains(valuesOf(Shows), search.Show):
		return search, fault.Invalid.Errorf("cannot show %q: choose %s", shorten(search.Show), prose.Or(valuesOf(Shows)))
	case !slices.Contains(metrics.QueryKeys, search.Figure):
		return search, fault.Invalid.Errorf("cannot order queries by %q: choose one of %v",
			shorten(string(search.Figure)), metrics.QueryKeys)
	}
	return search, Query{Search: search.Search}.validate()
}

// QueryRow is a query with its own value of each ranking figure.
type QueryRow struct {
	Number     int                     `json:"number"` // of the sentence, from 1 in order of first use
	Sentence   string                  `json:"sentence"`
	Identical  float64                 `json:"identical"`
	Outscoring int                     `json:"outscoring"`        // the candidates that score above the sentence itself
	Values     map[metrics.Key]float64 `json:"values"`            // nil unless the query qualifies
	Against    map[metrics.Key]float64 `json:"against,omitempty"` // the same in the other run
}

// QueryPage is a part of the queries found.
type QueryPage struct {
	Rows  []QueryRow `json:"queries"`
	Total int        `json:"total"`
}

// Ranked is a run's scores with what follows for each query.
type Ranked struct {
	metrics.Scores
	metrics.Ranking
}

// Queries is a run's queries, ready to be searched. Against, if not nil, is another run with the same candidates.
type Queries struct {
	Index        *Index
	Own, Against *Ranked
}

// Find lists queries, worst first. Against another run, the worst lost the most.
func (q Queries) Find(search QuerySearch, offset, limit int) QueryPage {
	var entries []entry
	own, against := q.Own, q.Against
	matches, at := q.Index.matcher(search.Search, nil), slices.Index(metrics.QueryKeys, search.Figure)
	next := 0 // in own.Qualified
	for sentence := range int32(len(own.Outscoring)) {
		const afterQualified = 2
		key, qualifies := float64(afterQualified), next < len(own.Qualified) && own.Qualified[next].Sentence == sentence
		if qualifies {
			if key = own.Qualified[next].Values[at]; against != nil {
				key -= against.Qualified[next].Values[at]
			}
			next++
		}
		shown := qualifies || search.Show == ShowAll
		if search.Show == ShowOutscored {
			key, shown = -float64(own.Outscoring[sentence]), own.Outscoring[sentence] > 0
		}
		if shown && matches(sentence, sentence) {
			entries = append(entries, entry{key, int(sentence)})
		}
	}
	page := QueryPage{Rows: []QueryRow{}, Total: len(entries)}
	for _, e := range window(entries, offset, limit) {
		page.Rows = append(page.Rows, q.row(int32(e.row)))
	}
	return page
}

// matcher tells whether each word of a search occurs in one of two sentences.
func (ix *Index) matcher(search string, generated []string) func(a, b int32) bool {
	if strings.TrimSpace(search) == "" {
		return func(_, _ int32) bool { return true }
	}
	own, further, terms := ix.text(), foldSentences(generated), searchTerms(search)
	holds := func(sentence int32, t term) bool {
		if beyond := sentence - int32(len(ix.data.Sentences)); beyond >= 0 {
			return further.holds(beyond, t)
		}
		return own.holds(sentence, t)
	}
	return func(a, b int32) bool {
		return !slices.ContainsFunc(terms, func(t term) bool { return !holds(a, t) && !holds(b, t) })
	}
}

func (q Queries) row(sentence int32) QueryRow {
	row := QueryRow{
		Number: int(sentence) + 1, Sentence: q.Index.data.Sentences[sentence], Identical: q.Own.Identical[sentence],
		Outscoring: int(q.Own.Outscoring[sentence]), Values: q.Own.valuesOf(sentence),
	}
	if q.Against != nil {
		row.Against = q.Against.valuesOf(sentence)
	}
	return row
}

func (r Ranked) valuesOf(sentence int32) map[metrics.Key]float64 {
	at, qualifies := slices.BinarySearchFunc(r.Qualified, sentence, func(query metrics.Query, sentence int32) int {
		return cmp.Compare(query.Sentence, sentence)
	})
	if !qualifies {
		return nil
	}
	values := map[metrics.Key]float64{}
	for i, key := range metrics.QueryKeys {
		values[key] = r.Qualified[at].Values[i]
	}
	return values
}
