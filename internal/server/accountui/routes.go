// Package accountui serves the pages for signing in, accounts, share links, the log of changes and the system.
package accountui

import (
	"context"

	"github.com/gin-gonic/gin"

	"parascope/internal/auth"
	"parascope/internal/runs"
	"parascope/internal/scorer"
	"parascope/internal/server/site"
	"parascope/internal/server/team"
)

// Pages serves the area.
type Pages struct {
	*site.Site
	Team         *team.Team
	Keeper       *auth.Keeper
	SSO          *auth.SSO // nil without single sign-on
	Key          auth.LocalKey
	HasPublicURL bool

	// For the system page.
	Catalog   *runs.Catalog
	Limits    scorer.Limits
	MaxUpload int64

	// These draw what a share link shows, with or without sentences.
	ShowRun        func(*gin.Context, auth.Shared) error
	ShowStudy      func(c *gin.Context, id string, sentences bool) error
	ShowComparison func(c *gin.Context, ids []string, sentences bool) error
}

// Mount adds the routes.
func (ui *Pages) Mount() {
	ui.Get(site.Anyone, "/signin", ui.showSignIn)
	ui.Post(site.Anyone, "/signin", site.Unlogged, ui.signIn)
	ui.Get(site.Anyone, "/signin/sso", ui.beginSSO)
	ui.Get(site.Anyone, ssoCallback, ui.finishSSO)
	ui.Post(site.Anyone, "/signout", site.Unlogged, ui.signOut)
	ui.Get(site.Anyone, "/join/:secret", ui.showInvitation)
	ui.Post(site.Anyone, "/join/:secret", site.Unlogged, ui.acceptInvitation)
	ui.Get(site.Anyone, "/join/:secret/sso", ui.beginSSO)

	ui.Get(site.Viewers, "/account", ui.showAccount)
	ui.Post(site.Viewers, "/account/password", site.Unlogged, ui.changePassword)
	ui.Post(site.Viewers, "/account/signout", site.Unlogged, ui.signOutEverywhere)
	ui.Post(site.Viewers, "/account/tokens", site.Unlogged, ui.addToken)
	ui.Post(site.Viewers, "/account/tokens/:id/revoke", site.Unlogged, button(ui.Team.RevokeToken, "/account"))

	ui.Get(site.Admins, "/people", ui.showPeople)
	ui.Post(site.Admins, "/people/setup", site.Unlogged, ui.beginSetup)
	ui.Post(site.Admins, "/people/invitations", site.Unlogged, ui.addInvitation)
	ui.Post(site.Admins, "/people/invitations/:id/withdraw", site.Unlogged, button(ui.Team.Withdraw, "/people"))
	ui.Get(site.Admins, "/people/:id", ui.showPerson)
	ui.Post(site.Admins, "/people/:id/role", site.Unlogged, ui.changeRole)
	ui.Post(site.Admins, "/people/:id/reset", site.Unlogged, ui.resetPerson)
	ui.Post(site.Admins, "/people/:id/remove", site.Unlogged, ui.removePerson)
	ui.Post(site.Admins, "/people/:id/tokens/:token/revoke", site.Unlogged, ui.revokePersonsToken)

	ui.Get(site.Members, "/shares", ui.showShares)
	ui.Get(site.Members, "/shares/new", ui.showShareForm)
	ui.Post(site.Members, "/shares", site.Unlogged, ui.addShare)
	ui.Post(site.Members, "/shares/:id/revoke", site.Unlogged, button(ui.Team.RevokeShare, "/shares"))
	ui.Get(site.Anyone, "/s/:secret", ui.showShared)

	ui.Get(site.Viewers, "/changes", ui.showChanges)
	ui.Get(site.Admins, "/system", ui.showSystem)
}

// button does something to the record that its path names, and leads on to a page.
func button[Record any](do func(context.Context, string) (Record, error), next string) site.Handler {
	return func(c *gin.Context) error {
		if _, err := do(c.Request.Context(), c.Param("id")); err != nil {
			return err
		}
		return site.Redirect(c, next)
	}
}
