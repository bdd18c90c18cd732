package accountui

import (
	"net/url"

	"github.com/gin-gonic/gin"

	"parascope/internal/auth"
	"parascope/internal/base/fault"
	"parascope/internal/server/site"
	"parascope/internal/server/team"
)

type peoplePage struct {
	site.Feedback
	Accounts    []auth.Account
	Invitations []auth.Invitation
	Fields      url.Values
	Issued      *team.IssuedInvitation
	SSO         *auth.SSO
}

func (ui *Pages) showPeople(c *gin.Context) error { return ui.peopleForm(c, peoplePage{}) }

func (ui *Pages) peopleForm(c *gin.Context, page peoplePage) (err error) {
	if page.Accounts, err = ui.Keeper.FindAccounts(c.Request.Context()); err != nil {
		return err
	}
	if page.Invitations, err = ui.Keeper.FindInvitations(c.Request.Context()); err != nil {
		return err
	}
	page.SSO = ui.SSO
	site.KeepPrivate(c)
	return ui.Page(c, "people", page)
}

// beginSetup turns sign-in on for a server that has done without.
func (ui *Pages) beginSetup(c *gin.Context) error {
	if !site.VisitOf(c.Request.Context()).Open {
		return fault.Conflict.Errorf("this server has its first admin already")
	}
	secret, err := ui.Keeper.InviteFirstAdmin(c.Request.Context())
	if err != nil {
		return err
	}
	return site.Redirect(c, site.JoinPath(secret))
}

func (ui *Pages) addInvitation(c *gin.Context) error {
	fields := c.Request.PostForm
	issued, err := ui.Team.Invite(c.Request.Context(),
		team.InvitationRequest{Role: auth.Role(fields.Get("role")), Label: fields.Get("label")})
	if err != nil {
		return ui.peopleForm(c, peoplePage{Feedback: ui.TurnBack(err), Fields: fields})
	}
	return ui.peopleForm(c, peoplePage{Issued: &issued})
}

func (ui *Pages) showPerson(c *gin.Context) error { return ui.personForm(c, "", nil) }

func (ui *Pages) personForm(c *gin.Context, resetLink string, cause error) error {
	account, err := ui.Keeper.FindAccount(c.Request.Context(), c.Param("id"))
	if err != nil {
		return err
	}
	tokens, err := ui.Keeper.FindTokens(c.Request.Context(), account.ID)
	if err != nil {
		return err
	}
	site.KeepPrivate(c)
	return ui.Page(c, "person", struct {
		site.Feedback
		*auth.Account
		Tokens    []auth.Token
		ResetLink string
	}{ui.TurnBack(cause), account, tokens, resetLink})
}

func (ui *Pages) changeRole(c *gin.Context) error {
	fields := c.Request.PostForm
	account, err := ui.Team.SetRole(c.Request.Context(), c.Param("id"), auth.Role(fields.Get("role")))
	if err != nil {
		return ui.personForm(c, "", err)
	}
	if account.Name == auth.Actor(c.Request.Context()) && account.Role != auth.Admin {
		return site.Redirect(c, "/account")
	}
	return site.Redirect(c, "/people")
}

func (ui *Pages) resetPerson(c *gin.Context) error {
	issued, err := ui.Team.InviteBack(c.Request.Context(), c.Param("id"))
	return ui.personForm(c, issued.URL, err)
}

func (ui *Pages) removePerson(c *gin.Context) error {
	if _, err := ui.Team.RemoveAccount(c.Request.Context(), c.Param("id")); err != nil {
		return ui.personForm(c, "", err)
	}
	return site.Redirect(c, "/people")
}

func (ui *Pages) revokePersonsToken(c *gin.Context) error {
	token, err := ui.Team.RevokeToken(c.Request.Context(), c.Param("token"))
	if err != nil {
		return err
	}
	return site.Redirect(c, "/people/"+token.AccountID)
}

const changesPerPage = 100

func (ui *Pages) showChanges(c *gin.Context) (err error) {
	ctx := c.Request.Context()
	page := struct {
		Changes []auth.Change
		Actor   string
		Pager   site.Pager
	}{Actor: c.Query("actor")}
	page.Pager, err = site.FetchPage(c, changesPerPage, func(offset int) (total int, err error) {
		page.Changes, total, err = ui.Team.FindChanges(ctx, page.Actor, offset, changesPerPage)
		return total, err
	})
	if err != nil {
		return err
	}
	return ui.Page(c, "changes", page)
}
