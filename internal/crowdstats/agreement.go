package crowdstats

import (
	"fmt"

	"parascope/internal/base/prose"
	"parascope/internal/base/stats"
	"parascope/internal/crowd/studydata"
)

// The measures of agreement.
const (
	Cohen        = "cohen"
	Fleiss       = "fleiss"
	Krippendorff = "krippendorff"
)

// Agreements says how far the judges agreed on each question, before any consensus.
type Agreements struct {
	Correct     Agreement `json:"correct"`
	Grammatical Agreement `json:"grammatical"`
}

// Agreement is the judges' agreement on one question.
type Agreement struct {
	Method   string   `json:"method,omitempty" enum:"cohen,fleiss,krippendorff"`
	Value    *float64 `json:"value"`
	Observed *float64 `json:"observed" doc:"How often two ratings of one paraphrase agree."`
	Items    int      `json:"items" doc:"The paraphrases that were rated more than once."`
	// Reason says why Value is nil.
	Reason string `json:"reason,omitempty"`
}

// Name is what the measure is called.
func (a Agreement) Name() string {
	return map[string]string{Cohen: "Cohen's κ", Fleiss: "Fleiss' κ", Krippendorff: "Krippendorff's α"}[a.Method]
}

// Text shows the value with two decimals, or a dash.
func (a Agreement) Text() string {
	if a.Value == nil {
		return prose.Dash
	}
	return fmt.Sprintf("%.2f", *a.Value)
}

// Agree takes the ratings of each paraphrase. It measures agreement with Cohen's κ where the same two judges rated all
// that is rated, with Fleiss' κ where each rated paraphrase has the same number of ratings, and otherwise with
// Krippendorff's α.
func Agree(ratings [][]studydata.Rating) Agreements {
	return Agreements{
		agree(ratings, func(r studydata.Rating) studydata.Verdict { return r.Correct }),
		agree(ratings, func(r studydata.Rating) studydata.Verdict { return r.Grammatical }),
	}
}

func agree(ratings [][]studydata.Rating, verdict func(studydata.Rating) studydata.Verdict) Agreement {
	var (
		result       Agreement
		items        []stats.Share
		given        []studydata.Rating
		judges       [2]string
		table        [2][2]int
		equal, cohen = true, true
	)
	for _, item := range ratings {
		given = given[:0]
		var votes stats.Share
		for _, rating := range item {
			if verdict(rating) != studydata.Unjudged {
				given = append(given, rating)
				tally(&votes, verdict(rating))
			}
		}
		if len(given) == 0 {
			continue
		}
		items = append(items, votes)
		equal = equal && votes.Cases == items[0].Cases
		if votes.Cases > 1 {
			result.Items++
		}
		if cohen = cohen && len(given) == 2; cohen {
			first, second := given[0], given[1]
			if first.Judge > second.Judge {
				first, second = second, first
			}
			if len(items) == 1 {
				judges = [2]string{first.Judge, second.Judge}
			}
			cohen = first.Judge != "" && first.Judge != second.Judge && judges == [2]string{first.Judge, second.Judge}
			table[verdict(first)-studydata.No][verdict(second)-studydata.No]++
		}
	}
	switch {
	case result.Items == 0:
		return Agreement{Reason: "no paraphrase was rated by two judges"}
	case cohen:
		result.Method, result.Value = Cohen, optional(stats.CohenKappa(table))
	case equal:
		result.Method, result.Value = Fleiss, optional(stats.FleissKappa(items))
	default:
		result.Method, result.Value = Krippendorff, optional(stats.KrippendorffAlpha(items))
	}
	result.Observed = optional(stats.ObservedAgreement(items))
	if result.Value == nil {
		result.Reason = "every rating is the same, so agreement cannot be told from chance"
	}
	return result
}

// tally counts a verdict toward the share of Yes among the judged.
func tally(share *stats.Share, verdict studydata.Verdict) {
	if verdict != studydata.Unjudged {
		share.Cases++
	}
	if verdict == studydata.Yes {
		share.Hits++
	}
}
