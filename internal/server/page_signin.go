package server

import (
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"parascope/internal/auth"
	"parascope/internal/base/fault"
)

const (
	sessionCookie = "parascope_session"
	// maxSignInForm bounds what a stranger can make the server read.
	maxSignInForm = 16 << 10
)

// setCookie removes the cookie if its life is negative. The way out makes it Secure, and puts it under the sub-path.
func setCookie(c *gin.Context, name, value, path string, life time.Duration) {
	http.SetCookie(c.Writer, &http.Cookie{Name: name, Value: value, Path: path, MaxAge: int(life.Seconds()), HttpOnly: true, SameSite: http.SameSiteLaxMode})
}

// keepPrivate is for an answer that holds a secret, or that a secret opened.
func keepPrivate(c *gin.Context) { c.Header("Cache-Control", "no-store") }

func signInFields(c *gin.Context) (url.Values, error) {
	c.Request.Body = http.MaxBytesReader(c.Writer, c.Request.Body, maxSignInForm)
	return postedFields(c)
}

func signInLink(next string) string {
	if next == "/" {
		return "/signin"
	}
	return link("/signin", nil, "next", next)
}

// localOr keeps a crafted link from sending someone elsewhere once they have signed in.
func localOr(next, otherwise string) string {
	// A redirect resolves dot segments, which can uncover a backslash or climb out of the sub-path.
	if address, err := url.Parse(next); err != nil || !isLocal(next) || strings.Contains(address.Path, `\`) || strings.Contains(address.Path, "/.") {
		return otherwise
	}
	return next
}

type signInPage struct {
	feedback
	Name, Next string
	SSO, Empty bool
}

func (s *Server) showSignIn(c *gin.Context) error {
	v, next := visitOf(c.Request.Context()), localOr(c.Query("next"), "/")
	if v.Open || s.readCredentials(c, v) == nil && v.Account != nil {
		return redirect(c, next)
	}
	return s.signInForm(c, signInPage{Next: next}, nil)
}

func (s *Server) signInForm(c *gin.Context, page signInPage, cause error) error {
	populated, err := s.keeper.HasAccounts(c.Request.Context())
	if err != nil {
		return err
	}
	setRetryAfter(c, cause)
	page.feedback, page.SSO, page.Empty = s.turnBack(cause), s.Access.SSO != nil, !populated
	return s.form(c, "signin", page, page.feedback)
}

func (s *Server) signIn(c *gin.Context) error {
	fields, err := signInFields(c)
	if err != nil {
		return err
	}
	page := signInPage{Name: fields.Get("name"), Next: localOr(fields.Get("next"), "/")}
	account, err := s.keeper.Verify(c.Request.Context(), auth.Attempt{Name: page.Name, Password: fields.Get("password"), Address: c.ClientIP()})
	if fault.KindOf(err) == fault.Unauthorized {
		s.Log.Warn("a sign-in was refused", "client", c.ClientIP()) // not the name, which may be a password in the wrong field
	}
	if err != nil {
		return s.signInForm(c, page, err)
	}
	return s.enter(c, account, page.Next)
}

// enter starts a session in place of any that the browser had.
func (s *Server) enter(c *gin.Context, account *auth.Account, next string) error {
	if err := s.endSession(c); err != nil {
		return err
	}
	secret, err := s.keeper.StartSession(c.Request.Context(), account)
	if err != nil {
		return err
	}
	keepPrivate(c)
	setCookie(c, sessionCookie, secret, "/", auth.SessionLife)
	return redirect(c, next)
}

func (s *Server) endSession(c *gin.Context) error {
	cookie, err := c.Request.Cookie(sessionCookie)
	if err != nil {
		return nil //nolint:nilerr // there was none
	}
	return s.keeper.EndSession(c.Request.Context(), cookie.Value)
}

func (s *Server) signOut(c *gin.Context) error {
	if err := s.endSession(c); err != nil {
		return err
	}
	setCookie(c, sessionCookie, "", "/", -time.Second)
	return redirect(c, "/signin")
}
