package server

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"

	"parascope/internal/base/fault"
	"parascope/internal/crowd"
	"parascope/internal/crowd/judging"
	"parascope/internal/crowd/studies"
	"parascope/internal/crowdstats"
	"parascope/internal/metrics/report"
)

const settlementsPerPage = 20

// JudgingAnswer is how far a study's judging is, and how well its judges agree.
type JudgingAnswer struct {
	judging.Progress
	Agreement crowdstats.Agreements `json:"agreement" doc:"From the first ratings of the paraphrases that have two or more"`
}

func (s *Server) judgingOf(ctx context.Context, study *studies.Study) (*JudgingAnswer, error) {
	progress, err := s.panel.Progress(ctx, study.ID)
	if err != nil {
		return nil, err
	}
	rows, err := s.studies.LoadIncluded(ctx, study)
	if err != nil {
		return nil, err
	}
	var compared []crowd.Paraphrase
	for _, paraphrase := range rows.Paraphrases {
		if len(paraphrase.Ratings) > 1 {
			compared = append(compared, paraphrase)
		}
	}
	return &JudgingAnswer{*progress, crowdstats.Agree(compared)}, nil
}

// JudgeLink is a judge with their link, which is shown only this once.
type JudgeLink struct {
	judging.Judge
	Link string `json:"link"`
}

type judgingPage struct {
	studyFrame
	feedback
	*JudgingAnswer
	Own         *judging.Judge // nil unless whoever is asking is a judge
	Invitation  *JudgeLink
	TypedName   string
	Settlements []judging.Settlement
	Pager       pager
}

// WantsYou says whether the next thing to do is for whoever is asking to rate.
func (p judgingPage) WantsYou() bool {
	if p.Own != nil {
		return slices.ContainsFunc(p.Unfinished(), func(judge judging.Standing) bool { return judge.ID == p.Own.ID })
	}
	return p.Active() < 2 && p.RatedTwice < p.Paraphrases
}

// judgingStep is where judging stands, and what to do next.
type judgingStep struct {
	Headline, Advice string
	Complete         bool
}

// Step leads the page.
func (p judgingPage) Step() judgingStep {
	total, unfinished := p.Paraphrases, p.Unfinished()
	rated := fmt.Sprintf("Two or more judges have rated %s of %s.", report.Count(p.RatedTwice), report.Plural(total, "paraphrase"))
	switch {
	case total == 0:
		return judgingStep{Headline: "There is nothing to judge yet.", Advice: "You can invite judges now. Paraphrases reach them as workers write them."}
	case len(unfinished) > 0:
		var left []string
		for _, judge := range unfinished {
			left = append(left, fmt.Sprintf("%s has %s left", judge.Name, report.Count(total-judge.Rated)))
		}
		advice := "Stop a judge who will not finish, since the queue of disagreements waits for all of them."
		if len(p.Judges) == 1 {
			advice = "Invite a second judge, so that agreement can be measured."
		}
		return judgingStep{Headline: rated, Advice: strings.Join(left, "; ") + ". " + advice}
	case p.Disputes > 0:
		return judgingStep{
			Headline: "The judges disagree on " + report.Plural(p.Disputes, "paraphrase") + ".",
			Advice:   "Go through them together. Until then the majority decides, and a tie stays unjudged.",
		}
	case p.RatedTwice == total:
		return judgingStep{Headline: "Judging is complete.", Advice: "Every paraphrase has two or more ratings, and no disagreement is open.", Complete: true}
	case len(p.Judges) == 0 && p.RatedTwice == 0:
		return judgingStep{Headline: "Nobody is judging this study yet.", Advice: "It takes two or more judges, who each rate every paraphrase alone. Start yourself, and invite another."}
	}
	return judgingStep{Headline: rated, Advice: "Invite another judge, so that every paraphrase has two ratings."}
}

func (s *Server) showJudging(c *gin.Context, f studyFrame) error {
	return s.judgingTab(c, judgingPage{studyFrame: f})
}

func (s *Server) judgingTab(c *gin.Context, page judgingPage) (err error) {
	ctx := c.Request.Context()
	if page.JudgingAnswer, err = s.judgingOf(ctx, page.Study); err != nil {
		return err
	}
	if page.Own, err = s.panel.Own(ctx, page.Study.ID); err != nil && fault.KindOf(err) != fault.NotFound {
		return err
	}
	page.Pager = newPager(c, "settled", settlementsPerPage, page.Settled)
	if page.Settlements, err = s.panel.Settlements(ctx, page.Study.ID, nil, page.Pager.First-1, settlementsPerPage); err != nil {
		return err
	}
	return s.form(c, "judging", page, page.feedback)
}

// linkJudge invites a judge, or gives one a new link.
func (s *Server) linkJudge(c *gin.Context, f studyFrame) error {
	fields, err := postedFields(c)
	if err != nil {
		return err
	}
	makeLink, who := s.panel.Invite, fields.Get("name")
	if fields.Has("renew") {
		makeLink, who = s.panel.Renew, fields.Get("renew")
	}
	judge, secret, err := makeLink(c.Request.Context(), f.Study.ID, who)
	if err != nil {
		return s.judgingTab(c, judgingPage{studyFrame: f, feedback: s.turnBack(err), TypedName: fields.Get("name")})
	}
	// No redirect, whose address would keep the secret in the browser's history.
	keepPrivate(c)
	return s.judgingTab(c, judgingPage{studyFrame: f, Invitation: &JudgeLink{*judge, s.absolute(c, judgePath(secret))}})
}

func (s *Server) startJudging(c *gin.Context, f studyFrame) error {
	if err := s.panel.Join(c.Request.Context(), f.Study.ID); err != nil {
		return err
	}
	return redirect(c, f.Link("/judging/rate"))
}

func (s *Server) reopenDispute(c *gin.Context, f studyFrame) error {
	if err := s.panel.Reopen(c.Request.Context(), f.Study.ID, c.PostForm("reopen"), nil); err != nil {
		return err
	}
	return redirect(c, f.Link(f.Tab))
}

func changeJudge(change func(ctx context.Context, studyID, id string) (*judging.Judge, error)) func(*gin.Context, studyFrame) error {
	return func(c *gin.Context, f studyFrame) error {
		if _, err := change(c.Request.Context(), f.Study.ID, c.PostForm("judge")); err != nil {
			return err
		}
		return redirect(c, f.Link(f.Tab))
	}
}
