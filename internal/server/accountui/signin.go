package accountui

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"parascope/internal/auth"
	"parascope/internal/base/fault"
	"parascope/internal/server/site"
	"parascope/internal/server/team"
)

// maxSignInForm bounds what a stranger can make the server read.
const maxSignInForm = 16 << 10

func signInFields(c *gin.Context) (url.Values, error) {
	c.Request.Body = http.MaxBytesReader(c.Writer, c.Request.Body, maxSignInForm)
	return site.PostedFields(c)
}

type signInPage struct {
	site.Feedback
	Name, Next           string
	SSO, Empty, NeedsKey bool
}

func (ui *Pages) showSignIn(c *gin.Context) error {
	v, next := site.VisitOf(c.Request.Context()), site.LocalOr(c.Query("next"), "/")
	if v.Open || v.ReadCredentials(c, ui.Keeper) == nil && v.Account != nil {
		return site.Redirect(c, next)
	}
	return ui.signInForm(c, signInPage{Next: next}, nil)
}

func (ui *Pages) signInForm(c *gin.Context, page signInPage, cause error) error {
	populated, err := ui.Keeper.HasAccounts(c.Request.Context())
	if err != nil {
		return err
	}
	site.SetRetryAfter(c, cause)
	page.Feedback, page.SSO, page.Empty = ui.TurnBack(cause), ui.SSO != nil, !populated
	page.NeedsKey = site.VisitOf(c.Request.Context()).NeedsKey
	return ui.Page(c, "signin", page)
}

func (ui *Pages) signIn(c *gin.Context) error {
	fields, err := signInFields(c)
	if err != nil {
		return err
	}
	page := signInPage{Name: fields.Get("name"), Next: site.LocalOr(fields.Get("next"), "/")}
	if v := site.VisitOf(c.Request.Context()); v.Open {
		return site.Redirect(c, page.Next)
	} else if v.NeedsKey {
		return ui.takeKey(c, page, fields.Get("key"))
	}
	account, err := ui.Keeper.Verify(c.Request.Context(),
		auth.Attempt{Name: page.Name, Password: fields.Get("password"), Address: c.ClientIP()})
	if fault.KindOf(err) == fault.Unauthorized {
		// Not the name, which may be a password in the wrong field.
		ui.Log.Warn("a sign-in was refused", "client", c.ClientIP())
	}
	if err != nil {
		return ui.signInForm(c, page, err)
	}
	return ui.enter(c, account, page.Next)
}

// takeKey takes the key, or the whole link that holds it.
func (ui *Pages) takeKey(c *gin.Context, page signInPage, typed string) error {
	if !ui.Key.Is(typed[strings.LastIndexByte(typed, '=')+1:]) {
		return ui.signInForm(c, page, fault.Unauthorized.Errorf("that is not this server’s key"))
	}
	site.RememberKey(c, ui.Key)
	return site.Redirect(c, page.Next)
}

// enter starts a session in place of any that the browser had.
func (ui *Pages) enter(c *gin.Context, account *auth.Account, next string) error {
	if err := ui.endSession(c); err != nil {
		return err
	}
	secret, err := ui.Keeper.StartSession(c.Request.Context(), account)
	if err != nil {
		return err
	}
	site.KeepPrivate(c)
	site.SetCookie(c, site.SessionCookie, secret, "/", auth.SessionLife)
	return site.Redirect(c, next)
}

func (ui *Pages) endSession(c *gin.Context) error {
	cookie, err := c.Request.Cookie(site.SessionCookie)
	if err != nil {
		return nil //nolint:nilerr // there was none
	}
	return ui.Keeper.EndSession(c.Request.Context(), cookie.Value)
}

func (ui *Pages) signOut(c *gin.Context) error {
	if err := ui.endSession(c); err != nil {
		return err
	}
	site.SetCookie(c, site.SessionCookie, "", "/", -time.Second)
	return site.Redirect(c, "/signin")
}

func (ui *Pages) showInvitation(c *gin.Context) error { return ui.invitationForm(c, "", nil) }

func (ui *Pages) invitationForm(c *gin.Context, name string, cause error) error {
	invitation, err := ui.Keeper.FindInvitation(c.Request.Context(), c.Param("secret"))
	if err != nil {
		return err
	}
	site.KeepPrivate(c)
	return ui.Page(c, "join", struct {
		site.Feedback
		*auth.Invitation
		Name, Path  string
		SSO         bool
		MinPassword int
	}{ui.TurnBack(cause), invitation, name, site.JoinPath(c.Param("secret")), ui.SSO != nil, auth.MinPassword})
}

func (ui *Pages) acceptInvitation(c *gin.Context) error {
	ctx := c.Request.Context()
	fields, err := signInFields(c)
	if err != nil {
		return err
	}
	account, purpose, err := ui.Keeper.Accept(ctx, c.Param("secret"), fields.Get("name"), fields.Get("password"))
	// A double click uses the link up, and the browser drops the answer to its first request.
	if fault.KindOf(err) == fault.NotFound {
		attempt := auth.Attempt{Name: fields.Get("name"), Password: fields.Get("password"), Address: c.ClientIP()}
		if account, err := ui.Keeper.Verify(ctx, attempt); err == nil {
			return ui.enter(c, account, "/")
		}
	}
	if err != nil {
		return ui.invitationForm(c, fields.Get("name"), err)
	}
	noteArrival(ctx, account, purpose)
	return ui.enter(c, account, "/")
}

func noteArrival(ctx context.Context, account *auth.Account, purpose auth.Purpose) {
	site.VisitOf(ctx).Account = account
	action := "Join as " + account.Role.WithArticle()
	if purpose == auth.Reset {
		action = "Use a reset link"
	}
	team.NoteAccountChange(ctx, action, account.Name)
}
