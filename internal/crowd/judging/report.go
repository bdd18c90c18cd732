package judging

import (
	"context"
	"fmt"
	"strings"

	"parascope/internal/base/prose"
	"parascope/internal/crowd/studies"
	"parascope/internal/crowd/studydata"
	"parascope/internal/crowdstats"
)

// Report is how far a study's judging is, and how well its judges agree.
type Report struct {
	Progress
	Agreement crowdstats.Agreements `json:"agreement" doc:"From the first ratings of the paraphrases that have two or more"`
}

// Report leaves the paraphrases of excluded workers out of the agreement.
func (p *Panel) Report(ctx context.Context, study *studies.Study) (*Report, error) {
	progress, err := p.Progress(ctx, study.ID)
	if err != nil {
		return nil, err
	}
	rows, err := p.studies.LoadIncluded(ctx, study)
	if err != nil {
		return nil, err
	}
	var compared [][]studydata.Rating
	for _, paraphrase := range rows.Paraphrases {
		if len(paraphrase.Ratings) > 1 {
			compared = append(compared, paraphrase.Ratings)
		}
	}
	return &Report{*progress, crowdstats.Agree(compared)}, nil
}

// Step is where judging stands, and what to do next.
type Step struct {
	Headline, Advice string
	Complete         bool
}

// Step says where judging stands, and what to do next.
func (p Progress) Step() Step {
	total, unfinished := p.Paraphrases, p.Unfinished()
	rated := fmt.Sprintf("Two or more judges have rated %s of %s.",
		prose.Count(p.RatedTwice), prose.Plural(total, "paraphrase"))
	switch {
	case total == 0:
		return Step{
			Headline: "There is nothing to judge yet.",
			Advice:   "You can invite judges now. Paraphrases reach them as workers write them.",
		}
	case len(unfinished) > 0:
		var left []string
		for _, judge := range unfinished {
			left = append(left, fmt.Sprintf("%s has %s left", judge.Name, prose.Count(total-judge.Rated)))
		}
		advice := "Stop a judge who will not finish, since the queue of disagreements waits for all of them."
		if len(p.Judges) == 1 {
			advice = "Invite a second judge, so that agreement can be measured."
		}
		return Step{Headline: rated, Advice: strings.Join(left, "; ") + ". " + advice}
	case p.Disputes > 0:
		return Step{
			Headline: "The judges disagree on " + prose.Plural(p.Disputes, "paraphrase") + ".",
			Advice:   "Go through them together. Until then the majority decides, and a tie stays unjudged.",
		}
	case p.RatedTwice == total:
		return Step{
			Headline: "Judging is complete.", Advice: "Every paraphrase has two or more ratings, and no disagreement is open.",
			Complete: true,
		}
	case len(p.Judges) == 0 && p.RatedTwice == 0:
		return Step{
			Headline: "Nobody is judging this study yet.",
			Advice:   "It takes two or more judges, who each rate every paraphrase alone. Start yourself, and invite another.",
		}
	}
	return Step{Headline: rated, Advice: "Invite another judge, so that every paraphrase has two ratings."}
}
