package server

import (
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/gin-gonic/gin"

	"parascope/internal/auth"
	"parascope/internal/base/fault"
)

const (
	ssoCallback = "/signin/sso/callback"
	// flowCookie ties the provider's answer to the browser that asked for it.
	flowCookie = "parascope_flow"
	flowLife   = 15 * time.Minute
)

var errNoSSO = fault.NotFound.Errorf("this server has no single sign-on")

// beginSSO follows a link, since the content policy lets no form lead to another host.
func (s *Server) beginSSO(c *gin.Context) error {
	if s.Access.SSO == nil {
		return errNoSSO
	}
	ctx, invitation := c.Request.Context(), c.Param("secret")
	if invitation != "" {
		if _, err := s.keeper.FindInvitation(ctx, invitation); err != nil {
			return err
		}
		// Another site must not tie someone to an account without their click.
		if site := c.GetHeader("Sec-Fetch-Site"); site != "" && site != "same-origin" {
			return redirect(c, JoinPath(invitation))
		}
	}
	location, flow, err := s.Access.SSO.Begin(ctx, s.absolute(c, ssoCallback))
	if err != nil {
		return s.refuseSSO(c, err)
	}
	kept := url.Values{"state": {flow.State}, "nonce": {flow.Nonce}, "verifier": {flow.Verifier}, "invitation": {invitation}, "next": {c.Query("next")}}
	keepPrivate(c)
	setCookie(c, flowCookie, kept.Encode(), ssoCallback, flowLife)
	c.Redirect(http.StatusSeeOther, location)
	return nil
}

func (s *Server) finishSSO(c *gin.Context) error {
	if s.Access.SSO == nil {
		return errNoSSO
	}
	ctx := c.Request.Context()
	if err := s.keeper.CountAttempt(c.ClientIP()); err != nil {
		return err
	}
	var kept url.Values
	if cookie, err := c.Request.Cookie(flowCookie); err == nil {
		kept, _ = url.ParseQuery(cookie.Value) // a damaged one has no state that matches
	}
	setCookie(c, flowCookie, "", ssoCallback, -time.Second)
	flow := auth.Flow{State: kept.Get("state"), Nonce: kept.Get("nonce"), Verifier: kept.Get("verifier")}
	person, err := s.Access.SSO.Finish(ctx, s.absolute(c, ssoCallback), flow, c.Request.URL.Query())
	if err != nil {
		return s.refuseSSO(c, err)
	}
	account, purpose, err := s.keeper.Admit(ctx, person, kept.Get("invitation"), s.Access.SSO.Welcome)
	if err != nil {
		return s.refuseSSO(c, err)
	}
	if purpose != "" {
		noteArrival(ctx, account, purpose)
	}
	return s.enter(c, account, localOr(kept.Get("next"), "/"))
}

func (s *Server) refuseSSO(c *gin.Context, cause error) error {
	page := signInPage{Next: "/", SSO: true}
	if errors.Is(cause, auth.ErrProvider) {
		s.Log.Error("single sign-on failed", "error", cause)
		page.feedback = feedback{"single sign-on failed; the server's log has the cause", http.StatusBadGateway}
	} else {
		page.feedback = s.turnBack(cause)
	}
	return s.views.render(c, page.status, "signin", page)
}
