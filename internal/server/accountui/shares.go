package accountui

import (
	"net/url"

	"github.com/gin-gonic/gin"

	"parascope/internal/auth"
	"parascope/internal/base/fault"
	"parascope/internal/server/site"
	"parascope/internal/server/team"
)

const sharesPerPage = 50

func sharedOf(fields url.Values) (auth.Shared, error) {
	threshold, err := site.ParseThreshold(fields.Get("threshold"))
	return auth.Shared{
		RunIDs: fields["run"], StudyID: fields.Get("study"), Sentences: fields.Get("sentences") == "true",
		Label: fields.Get("label"), Threshold: threshold,
	}, err
}

type shareFormPage struct {
	site.Feedback
	auth.Shared
	Title, Back, Days string
	Issued            *team.IssuedShare
	// Local says that the link works only on this machine.
	Local bool
}

func (ui *Pages) showShareForm(c *gin.Context) error {
	shared, err := sharedOf(c.Request.URL.Query())
	if err != nil {
		return err
	}
	return ui.shareForm(c, shareFormPage{Shared: shared, Days: "30"})
}

func (ui *Pages) shareForm(c *gin.Context, page shareFormPage) error {
	about, err := ui.Team.CheckShared(c.Request.Context(), page.Shared)
	if err != nil {
		return err
	}
	page.Title, page.Back = about.Title, about.Page
	page.Local = !ui.HasPublicURL && site.IsLoopback(c.Request.Host)
	site.KeepPrivate(c)
	return ui.Page(c, "share_form", page)
}

func (ui *Pages) addShare(c *gin.Context) error {
	fields := c.Request.PostForm
	shared, err := sharedOf(fields)
	if err != nil {
		return err
	}
	page := shareFormPage{Shared: shared, Days: fields.Get("days")}
	var issued team.IssuedShare
	days, err := daysOf(fields)
	if err == nil {
		issued, err = ui.Team.Share(c.Request.Context(), team.ShareRequest{Shared: page.Shared, Days: days})
	}
	if page.Feedback = ui.TurnBack(err); err == nil {
		page.Issued = &issued
	}
	return ui.shareForm(c, page)
}

func (ui *Pages) showShares(c *gin.Context) (err error) {
	var page struct {
		team.ShareList
		Pager site.Pager
	}
	page.Pager, err = site.FetchPage(c, sharesPerPage, func(offset int) (_ int, err error) {
		page.ShareList, err = ui.Team.ListShares(c.Request.Context(), offset, sharesPerPage)
		return page.Total, err
	})
	if err != nil {
		return err
	}
	return ui.Page(c, "shares", page)
}

// showShared is the same for everyone, so that the sharer sees just what the link's holder will.
func (ui *Pages) showShared(c *gin.Context) error {
	ctx := c.Request.Context()
	share, err := ui.Keeper.FindShare(ctx, c.Param("secret"))
	if err != nil {
		return err
	}
	site.KeepPrivate(c)
	switch {
	case share.StudyID != "":
		err = ui.ShowStudy(c, share.StudyID, share.Sentences)
	case len(share.RunIDs) == 1:
		err = ui.ShowRun(c, share.Shared)
	default:
		err = ui.ShowComparison(c, share.RunIDs, share.Sentences)
	}
	if fault.KindOf(err) == fault.NotFound {
		return auth.ErrNoShare
	}
	return err
}
