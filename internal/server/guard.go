package server

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/gin-gonic/gin"

	"parascope/internal/auth"
	"parascope/internal/base/fault"
	"parascope/internal/server/site"
)

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; " +
	"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// guard stands before every route. It lets a request through only if the route's rule admits its sender.
func (s *Server) guard() (gin.HandlerFunc, error) {
	origins := http.NewCrossOriginProtection()
	// A proxy may change the Host header, with which the check compares an origin.
	if public := s.Access.publicOrigin(); public != "" {
		if err := origins.AddTrustedOrigin(public); err != nil {
			return nil, err
		}
	}
	return s.site.Handle(func(c *gin.Context) error {
		who, v := s.site.RuleOf(c).Who, site.VisitOf(c.Request.Context())
		v.Bare = true
		setPolicies(c, who)
		if origins.Check(c.Request) != nil {
			return fault.Forbidden.Errorf("this request came from another site, so it may not change anything")
		}
		if err := s.identify(c, who); err != nil || c.IsAborted() {
			return err
		}
		v.Bare = who == site.Anyone || v.Role == ""
		return s.admit(c, who)
	}), nil
}

func setPolicies(c *gin.Context, who site.Audience) {
	c.Header("Content-Security-Policy", contentPolicy)
	c.Header("X-Content-Type-Options", "nosniff")
	c.Header("Referrer-Policy", "same-origin")
	c.Header("Cross-Origin-Resource-Policy", "same-origin")
	c.Header("Cache-Control", "no-cache")
	if who == site.Anyone || who == 0 {
		// The path may hold a secret. With no-referrer, a form would not name its origin either.
		c.Header("Referrer-Policy", "strict-origin")
		c.Header("X-Robots-Tag", "noindex, nofollow")
	}
}

// identify fills in who sent the request.
func (s *Server) identify(c *gin.Context, who site.Audience) error {
	ctx := c.Request.Context()
	v := site.VisitOf(ctx)
	// These need no database. A health check comes by any name, and must be answered when the database is not well.
	if c.FullPath() == "/healthz" || c.FullPath() == "/static/*path" && site.IsLoopback(c.Request.Host) {
		return nil
	}
	if !s.Access.NeedsAccounts() {
		populated, err := s.team.Keeper.HasAccounts(ctx)
		if err != nil {
			return err
		}
		if !populated {
			return s.admitNeighbour(c, who)
		}
	}
	if who == site.Anyone {
		return nil
	}
	if err := v.ReadCredentials(c, s.team.Keeper); err != nil || v.Account == nil {
		return err
	}
	site.KeepPrivate(c) // or Back would show the page after signing out
	c.Request = c.Request.WithContext(auth.WithActor(ctx, v.Account.Name))
	return nil
}

// admitNeighbour is for a server without accounts, which serves only this machine: a page elsewhere can point its own
// name at 127.0.0.1, and a proxy here can pass on the whole world.
func (s *Server) admitNeighbour(c *gin.Context, who site.Audience) error {
	v := site.VisitOf(c.Request.Context())
	switch {
	case !site.IsLoopback(c.Request.Host):
		return fault.Forbidden.Errorf("this server has no accounts, so it answers only as localhost or 127.0.0.1, "+
			"not as %q: start it with --public-url", c.Request.Host)
	case v.Relayed && who != site.Anyone:
		return fault.Forbidden.Errorf("this request came through a proxy, and the server has no accounts: " +
			"start it with --public-url")
	}
	if v.NeedsKey = s.Access.Key != "" && !s.showsKey(c); !v.NeedsKey {
		v.Open, v.Role = true, auth.Admin
	}
	return nil
}

// showsKey also moves a key from the link into a cookie, so that it is not copied or bookmarked with the address.
func (s *Server) showsKey(c *gin.Context) bool {
	query := c.Request.URL.Query()
	if !query.Has(site.KeyParameter) {
		return site.HoldsKey(c, s.Access.Key)
	}
	right := s.Access.Key.Is(query.Get(site.KeyParameter))
	if right {
		site.RememberKey(c, s.Access.Key)
	}
	query.Del(site.KeyParameter)
	if c.Request.URL.RawQuery = query.Encode(); wantsPage(c) {
		c.Abort()
		c.Redirect(http.StatusSeeOther, site.LocalOr(c.Request.URL.RequestURI(), "/"))
	}
	return right || site.HoldsKey(c, s.Access.Key)
}

func wantsPage(c *gin.Context) bool {
	return c.Request.Method == http.MethodGet && strings.Contains(c.GetHeader("Accept"), "text/html")
}

func (s *Server) admit(c *gin.Context, who site.Audience) error {
	v := site.VisitOf(c.Request.Context())
	switch {
	case c.FullPath() == "" || v.May(who): // the first ends in 404 or 405
		return nil
	case who == 0:
		return fmt.Errorf("no rule says who may use %s %s, so nobody may", c.Request.Method, c.FullPath())
	case v.Token != nil:
		return fault.Forbidden.Errorf("this needs the token of %s, and yours is that of %s",
			site.LeastRole[who].WithArticle(), v.Role.WithArticle())
	case v.Account != nil:
		return fault.Forbidden.Errorf("this needs the role of %s, and yours is that of %s",
			site.LeastRole[who].WithArticle(), v.Role.WithArticle())
	case wantsPage(c):
		c.Abort()
		c.Redirect(http.StatusSeeOther, site.SignInLink(c.Request.URL.RequestURI()))
		return nil
	case v.NeedsKey:
		return site.TypedProblem(http.StatusUnauthorized, fault.TypeNeedsKey, "this server needs its key, which is in "+
			"the link that it printed when it started: open that link, or send Authorization: Bearer KEY")
	case strings.HasPrefix(c.Request.URL.Path, "/api/"):
		return fault.Unauthorized.Errorf("this server needs an API token, sent as Authorization: Bearer TOKEN; "+
			"make one at %s", site.Absolute(c.Request.Context(), "/account"))
	}
	return fault.Unauthorized.Errorf("you are not signed in: sign in, and then try again")
}
