package server

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strings"

	"github.com/gin-gonic/gin"

	"parascope/internal/auth"
	"parascope/internal/base/fault"
)

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// IsLoopback says whether a host, with or without a port, can only mean this machine.
func IsLoopback(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	if address, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		return address.IsLoopback()
	}
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}

// guard stands before every route. It lets a request through only if the route's rule admits its sender.
func (s *Server) guard() (gin.HandlerFunc, error) {
	origins := http.NewCrossOriginProtection()
	// A proxy may change the Host header, with which the check compares an origin.
	if public := s.Access.publicOrigin(); public != "" {
		if err := origins.AddTrustedOrigin(public); err != nil {
			return nil, err
		}
	}
	return s.handle(func(c *gin.Context) error {
		who, v := s.audienceOf(c), visitOf(c.Request.Context())
		v.bare = true
		setPolicies(c, who)
		if origins.Check(c.Request) != nil {
			return fault.Forbidden.Errorf("this request came from another site, so it may not change anything")
		}
		if err := s.identify(c, who); err != nil {
			return err
		}
		if v.bare = who == anyone || v.role == ""; !v.bare && !v.IsMember() {
			v.offers = s.offersTo(v)
		}
		return s.admit(c, who)
	}), nil
}

func setPolicies(c *gin.Context, who audience) {
	c.Header("Content-Security-Policy", contentPolicy)
	c.Header("X-Content-Type-Options", "nosniff")
	c.Header("Referrer-Policy", "same-origin")
	c.Header("Cross-Origin-Resource-Policy", "same-origin")
	c.Header("Cache-Control", "no-cache")
	if who == anyone || who == 0 {
		// The path may hold a secret. With no-referrer, a form would not name its origin either.
		c.Header("Referrer-Policy", "strict-origin")
		c.Header("X-Robots-Tag", "noindex, nofollow")
	}
}

func (s *Server) offersTo(v *visit) func(method, path string) bool {
	return func(method, path string) bool {
		who := s.routes.audienceOf(method, path)
		return who == 0 || v.may(who)
	}
}

// identify fills in who sent the request.
func (s *Server) identify(c *gin.Context, who audience) error {
	ctx := c.Request.Context()
	v := visitOf(ctx)
	// These need no database. A health check comes by any name, and must be answered when the database is not well.
	if c.FullPath() == "/healthz" || c.FullPath() == "/static/*path" && IsLoopback(c.Request.Host) {
		return nil
	}
	if !s.Access.NeedsAccounts() {
		populated, err := s.keeper.HasAccounts(ctx)
		if err != nil {
			return err
		}
		if !populated {
			return admitNeighbour(c, who)
		}
	}
	if who == anyone {
		return nil
	}
	if err := s.readCredentials(c, v); err != nil || v.Account == nil {
		return err
	}
	c.Request = c.Request.WithContext(auth.WithActor(ctx, v.Account.Name))
	return nil
}

// admitNeighbour is for a server without accounts, which trusts this machine and must be sure that it is talking to it:
// a page elsewhere can point its own name at 127.0.0.1, and a proxy here can pass on the whole world.
func admitNeighbour(c *gin.Context, who audience) error {
	v := visitOf(c.Request.Context())
	switch {
	case !IsLoopback(c.Request.Host):
		return fault.Forbidden.Errorf("this server has no accounts, so it answers only as localhost or 127.0.0.1, not as %q: start it with --public-url", c.Request.Host)
	case v.relayed && who != anyone:
		return fault.Forbidden.Errorf("this request came through a proxy, and the server has no accounts: start it with --public-url")
	}
	v.Open, v.role = true, auth.Admin
	return nil
}

func (s *Server) readCredentials(c *gin.Context, v *visit) (err error) {
	ctx := c.Request.Context()
	if scheme, secret, _ := strings.Cut(c.GetHeader("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		if v.token, err = s.keeper.UseToken(ctx, strings.TrimSpace(secret)); err == nil {
			v.Account, v.role = &v.token.Account, v.token.Power()
		}
		return err
	}
	// Servers under other paths of the same host may have left theirs.
	for _, cookie := range c.Request.CookiesNamed(sessionCookie) {
		if v.Account, err = s.keeper.FindSession(ctx, cookie.Value); err == nil {
			v.role = v.Account.Role
			return nil
		}
		if fault.KindOf(err) != fault.Unauthorized {
			return err
		}
	}
	return nil
}

func (s *Server) admit(c *gin.Context, who audience) error {
	v := visitOf(c.Request.Context())
	switch {
	case c.FullPath() == "" || v.may(who): // the first ends in 404 or 405
		return nil
	case who == 0:
		return fmt.Errorf("no rule says who may use %s %s, so nobody may", c.Request.Method, c.FullPath())
	case v.token != nil:
		return fault.Forbidden.Errorf("this needs the token of %s, and yours is that of %s", leastRole[who].WithArticle(), v.role.WithArticle())
	case v.Account != nil:
		return fault.Forbidden.Errorf("this needs the role of %s, and yours is that of %s", leastRole[who].WithArticle(), v.role.WithArticle())
	case c.Request.Method == http.MethodGet && strings.Contains(c.GetHeader("Accept"), "text/html"):
		c.Abort()
		c.Redirect(http.StatusSeeOther, signInLink(c.Request.URL.RequestURI()))
		return nil
	case strings.HasPrefix(c.Request.URL.Path, "/api/"):
		return fault.Unauthorized.Errorf("this server needs an API token, sent as Authorization: Bearer TOKEN; make one at %s", s.absolute(c, "/account"))
	}
	return fault.Unauthorized.Errorf("you are not signed in: sign in, and then try again")
}
