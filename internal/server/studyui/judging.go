package studyui

import (
	"context"
	"slices"

	"github.com/gin-gonic/gin"

	"parascope/internal/base/fault"
	"parascope/internal/crowd/judging"
	"parascope/internal/server/site"
)

const settlementsPerPage = 20

// issuedLink is a judge's link, which is shown only this once.
type issuedLink struct{ Name, Link string }

type judgingPage struct {
	studyFrame
	*judging.Report
	Own         *judging.Judge // nil unless whoever is asking is a judge
	Invitation  *issuedLink
	TypedName   string
	Settlements []judging.Settlement
	Pager       site.Pager
}

// WantsYou says whether the next thing to do is for whoever is asking to rate.
func (p judgingPage) WantsYou() bool {
	if p.Own != nil {
		return slices.ContainsFunc(p.Unfinished(), func(judge judging.Standing) bool { return judge.ID == p.Own.ID })
	}
	return p.Active() < 2 && p.RatedTwice < p.Paraphrases
}

func (ui *Pages) showJudging(c *gin.Context, f studyFrame) error {
	return ui.judgingTab(c, judgingPage{studyFrame: f})
}

func (ui *Pages) judgingTab(c *gin.Context, page judgingPage) (err error) {
	ctx := c.Request.Context()
	if page.Report, err = ui.Crowd.Panel.Report(ctx, page.Study); err != nil {
		return err
	}
	if page.Own, err = ui.Crowd.Panel.Own(ctx, page.Study.ID); err != nil && fault.KindOf(err) != fault.NotFound {
		return err
	}
	page.Pager = site.NewPager(c, "settled", settlementsPerPage, page.Settled)
	if page.Settlements, err = ui.Crowd.Panel.Settlements(ctx, page.Study.ID, nil, page.Pager.First-1,
		settlementsPerPage); err != nil {
		return err
	}
	return ui.Page(c, "judging", page)
}

// linkJudge invites a judge, or gives one a new link.
func (ui *Pages) linkJudge(c *gin.Context, f studyFrame) error {
	fields := c.Request.PostForm
	makeLink, who := ui.Crowd.Panel.Invite, fields.Get("name")
	if fields.Has("renew") {
		makeLink, who = ui.Crowd.Panel.Renew, fields.Get("renew")
	}
	judge, secret, err := makeLink(c.Request.Context(), f.Study.ID, who)
	if err != nil {
		f.Feedback = ui.TurnBack(err)
		return ui.judgingTab(c, judgingPage{studyFrame: f, TypedName: fields.Get("name")})
	}
	// No redirect, whose address would keep the secret in the browser's history.
	site.KeepPrivate(c)
	return ui.judgingTab(c, judgingPage{
		studyFrame: f, Invitation: &issuedLink{judge.Name, site.Absolute(c.Request.Context(), site.JudgePath(secret))},
	})
}

func (ui *Pages) startJudging(c *gin.Context, f studyFrame) error {
	return goOn(c, f.Link("/judging/rate"), ui.Crowd.Panel.Join(c.Request.Context(), f.Study.ID))
}

func (ui *Pages) reopenDispute(c *gin.Context, f studyFrame) error {
	return goOn(c, f.Link(f.Tab), ui.Crowd.Panel.Reopen(c.Request.Context(), f.Study.ID, c.PostForm("reopen"), nil))
}

func changeJudge(change func(ctx context.Context, studyID, id string) (*judging.Judge, error)) studyHandler {
	return func(c *gin.Context, f studyFrame) error {
		_, err := change(c.Request.Context(), f.Study.ID, c.PostForm("judge"))
		return goOn(c, f.Link(f.Tab), err)
	}
}
