package accountui

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"

	"github.com/gin-gonic/gin"

	"parascope/internal/auth"
	"parascope/internal/base/fault"
	"parascope/internal/server/site"
	"parascope/internal/server/team"
)

type accountPage struct {
	*auth.Account
	Tokens []auth.Token
	Fields url.Values
	site.Feedback
	Secret, Server            string
	TokenError, PasswordError site.Feedback
	Changed                   bool
	MinPassword               int
}

// Roles lists those that the account's tokens can have.
func (p accountPage) Roles() []auth.Role {
	return slices.DeleteFunc(auth.Roles(), func(role auth.Role) bool { return !p.Role.Includes(role) })
}

// TokenRole is the one chosen in the form. Few programs need to be admins.
func (p accountPage) TokenRole() auth.Role {
	roles := p.Roles()
	return cmp.Or(auth.Role(p.Fields.Get("role")), roles[min(1, len(roles)-1)])
}

func (ui *Pages) showAccount(c *gin.Context) error {
	if site.VisitOf(c.Request.Context()).Open {
		return site.Redirect(c, "/people")
	}
	return ui.accountForm(c, accountPage{Changed: c.Query("changed") != ""})
}

func (ui *Pages) accountForm(c *gin.Context, page accountPage) (err error) {
	ctx := c.Request.Context()
	page.Account, page.Server, page.MinPassword = site.VisitOf(ctx).Account, site.Absolute(ctx, ""), auth.MinPassword
	if page.Tokens, err = ui.Keeper.FindTokens(ctx, page.ID); err != nil {
		return err
	}
	site.KeepPrivate(c)
	page.Feedback = cmp.Or(page.TokenError, page.PasswordError)
	return ui.Page(c, "account", page)
}

func (ui *Pages) changePassword(c *gin.Context) error {
	ctx := c.Request.Context()
	fields := c.Request.PostForm
	account, err := team.OwnAccount(ctx)
	if err != nil {
		return err
	}
	_, err = ui.Keeper.Verify(ctx,
		auth.Attempt{Name: account.Name, Password: fields.Get("current"), Address: c.ClientIP()})
	if fault.KindOf(err) == fault.Unauthorized {
		err = fault.Invalid.Errorf("the current password is wrong")
	}
	if err == nil {
		account, err = ui.Keeper.SetPassword(ctx, account.ID, fields.Get("password"))
	}
	if err != nil {
		site.SetRetryAfter(c, err)
		return ui.accountForm(c, accountPage{PasswordError: ui.TurnBack(err)})
	}
	team.NoteAccountChange(ctx, "Change a password", account.Name)
	return ui.enter(c, account, "/account?changed=password")
}

func (ui *Pages) signOutEverywhere(c *gin.Context) error {
	account, err := team.OwnAccount(c.Request.Context())
	if err != nil {
		return err
	}
	if err := ui.Keeper.EndSessions(c.Request.Context(), account.ID); err != nil {
		return err
	}
	return ui.signOut(c)
}

// daysOf reads the choice of how long something lasts.
func daysOf(fields url.Values) (int, error) {
	days, err := strconv.Atoi(cmp.Or(fields.Get("days"), "0"))
	if err != nil {
		return 0, fault.Invalid.Errorf("%q is no number of days", fields.Get("days"))
	}
	return days, nil
}

func (ui *Pages) addToken(c *gin.Context) error {
	fields := c.Request.PostForm
	if _, err := team.OwnAccount(c.Request.Context()); err != nil {
		return err
	}
	var issued team.IssuedToken
	days, err := daysOf(fields)
	if err == nil {
		issued, err = ui.Team.IssueToken(c.Request.Context(),
			auth.NewToken{Label: fields.Get("label"), Role: auth.Role(fields.Get("role")), Days: days})
	}
	if err != nil {
		return ui.accountForm(c, accountPage{Fields: fields, TokenError: ui.TurnBack(err)})
	}
	return ui.accountForm(c, accountPage{Secret: issued.Secret})
}
