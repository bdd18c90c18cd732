package server

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"

	"parascope/internal/auth"
	"parascope/internal/base/fault"
)

var errNoAccounts = fault.Conflict.Errorf("this server has no accounts, and needs no token: add the first one with 'dashboard user add', or on the People page")

// ownAccount is for what only a person may do. A token that could make another would outlive its own revoking.
func ownAccount(ctx context.Context) (*auth.Account, error) {
	switch v := visitOf(ctx); {
	case v.Account == nil:
		return nil, errNoAccounts
	case v.token != nil:
		return nil, fault.Forbidden.Errorf("a token cannot do this: sign in with a browser, or use 'dashboard user' on the server")
	default:
		return v.Account, nil
	}
}

// postedByOwner reads a form of the account's page.
func postedByOwner(c *gin.Context) (*auth.Account, url.Values, error) {
	account, err := ownAccount(c.Request.Context())
	if err != nil {
		return nil, nil, err
	}
	fields, err := postedFields(c)
	return account, fields, err
}

type accountPage struct {
	*auth.Account
	Tokens                    []auth.Token
	Fields                    url.Values
	Secret, Server            string
	TokenError, PasswordError feedback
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

func (s *Server) showAccount(c *gin.Context) error {
	if visitOf(c.Request.Context()).Open {
		return redirect(c, "/people")
	}
	return s.accountForm(c, accountPage{Changed: c.Query("changed") != ""})
}

func (s *Server) accountForm(c *gin.Context, page accountPage) (err error) {
	page.Account, page.Server, page.MinPassword = visitOf(c.Request.Context()).Account, s.absolute(c, ""), auth.MinPassword
	if page.Tokens, err = s.keeper.FindTokens(c.Request.Context(), page.ID); err != nil {
		return err
	}
	keepPrivate(c)
	return s.form(c, "account", page, cmp.Or(page.TokenError, page.PasswordError))
}

func (s *Server) changePassword(c *gin.Context) error {
	ctx := c.Request.Context()
	account, fields, err := postedByOwner(c)
	if err != nil {
		return err
	}
	_, err = s.keeper.Verify(ctx, auth.Attempt{Name: account.Name, Password: fields.Get("current"), Address: c.ClientIP()})
	if fault.KindOf(err) == fault.Unauthorized {
		err = fault.Invalid.Errorf("the current password is wrong")
	}
	if err == nil {
		account, err = s.keeper.SetPassword(ctx, account.ID, fields.Get("password"))
	}
	if err != nil {
		setRetryAfter(c, err)
		return s.accountForm(c, accountPage{PasswordError: s.turnBack(err)})
	}
	noteAccountChange(ctx, "Change a password", account.Name)
	return s.enter(c, account, "/account?changed=password")
}

func (s *Server) signOutEverywhere(c *gin.Context) error {
	account, err := ownAccount(c.Request.Context())
	if err != nil {
		return err
	}
	if err := s.keeper.EndSessions(c.Request.Context(), account.ID); err != nil {
		return err
	}
	setCookie(c, sessionCookie, "", "/", -time.Second)
	return redirect(c, "/signin")
}

// daysOf reads the choice of how long something lasts.
func daysOf(fields url.Values) (int, error) {
	days, err := strconv.Atoi(cmp.Or(fields.Get("days"), "0"))
	if err != nil {
		return 0, fault.Invalid.Errorf("%q is no number of days", fields.Get("days"))
	}
	return days, nil
}

func (s *Server) addToken(c *gin.Context) error {
	_, fields, err := postedByOwner(c)
	if err != nil {
		return err
	}
	var issued IssuedToken
	days, err := daysOf(fields)
	if err == nil {
		issued, err = s.issueToken(c.Request.Context(), auth.NewToken{Label: fields.Get("label"), Role: auth.Role(fields.Get("role")), Days: days})
	}
	if err != nil {
		return s.accountForm(c, accountPage{Fields: fields, TokenError: s.turnBack(err)})
	}
	return s.accountForm(c, accountPage{Secret: issued.Secret})
}

func (s *Server) revokeOwnToken(c *gin.Context) error {
	if _, err := s.revokeToken(c.Request.Context(), c.Param("id")); err != nil {
		return err
	}
	return redirect(c, "/account")
}
