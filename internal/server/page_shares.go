package server

import (
	"net/url"

	"github.com/gin-gonic/gin"

	"parascope/internal/auth"
	"parascope/internal/base/fault"
)

const sharesPerPage = 50

func sharedOf(fields url.Values) auth.Shared {
	return auth.Shared{RunIDs: fields["run"], StudyID: fields.Get("study"), Sentences: fields.Get("sentences") == "true", Label: fields.Get("label")}
}

type shareFormPage struct {
	feedback
	auth.Shared
	Title, Back, Days string
	Issued            *IssuedShare
	// Local says that the link works only on this machine.
	Local bool
}

func (s *Server) showShareForm(c *gin.Context) error {
	return s.shareForm(c, shareFormPage{Shared: sharedOf(c.Request.URL.Query()), Days: "30"})
}

func (s *Server) shareForm(c *gin.Context, page shareFormPage) error {
	about, err := s.checkShared(c.Request.Context(), page.Shared)
	if err != nil {
		return err
	}
	page.Title, page.Back = about.title, about.page
	page.Local = s.Access.PublicURL == nil && IsLoopback(c.Request.Host)
	keepPrivate(c)
	return s.form(c, "share_form", page, page.feedback)
}

func (s *Server) addShare(c *gin.Context) error {
	fields, err := postedFields(c)
	if err != nil {
		return err
	}
	page := shareFormPage{Shared: sharedOf(fields), Days: fields.Get("days")}
	var issued IssuedShare
	days, err := daysOf(fields)
	if err == nil {
		issued, err = s.share(c.Request.Context(), ShareRequest{page.Shared, days})
	}
	if page.feedback = s.turnBack(err); err == nil {
		page.Issued = &issued
	}
	return s.shareForm(c, page)
}

func (s *Server) showShares(c *gin.Context) (err error) {
	var page struct {
		ShareList
		Pager pager
	}
	page.Pager, err = fetchPage(c, sharesPerPage, func(offset int) (_ int, err error) {
		page.ShareList, err = s.listShares(c.Request.Context(), offset, sharesPerPage)
		return page.Total, err
	})
	if err != nil {
		return err
	}
	return s.page(c, "shares", page)
}

func (s *Server) revokeShareByForm(c *gin.Context) error {
	if _, err := s.revokeShare(c.Request.Context(), c.Param("id")); err != nil {
		return err
	}
	return redirect(c, "/shares")
}

// showShared is the same for everyone, so that the sharer sees just what the link's holder will.
func (s *Server) showShared(c *gin.Context) error {
	ctx := c.Request.Context()
	share, err := s.keeper.FindShare(ctx, c.Param("secret"))
	if err != nil {
		return err
	}
	keepPrivate(c)
	switch {
	case share.StudyID != "":
		err = s.showSharedStudy(c, share.StudyID, share.Sentences)
	case len(share.RunIDs) == 1:
		err = s.showSharedRun(c, share.RunIDs[0], share.Sentences)
	default:
		err = s.showSharedComparison(c, share.RunIDs, share.Sentences)
	}
	if fault.KindOf(err) == fault.NotFound {
		return auth.ErrNoShare
	}
	return err
}
