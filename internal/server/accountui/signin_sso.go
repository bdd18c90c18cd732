package accountui

import (
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/gin-gonic/gin"

	"parascope/internal/auth"
	"parascope/internal/base/fault"
	"parascope/internal/server/site"
)

const (
	ssoCallback = "/signin/sso/callback"
	// flowCookie ties the provider's answer to the browser that asked for it.
	flowCookie = "parascope_flow"
	flowLife   = 15 * time.Minute
)

var errNoSSO = fault.NotFound.Errorf("this server has no single sign-on")

// beginSSO follows a link, since the content policy lets no form lead to another host.
func (ui *Pages) beginSSO(c *gin.Context) error {
	if ui.SSO == nil {
		return errNoSSO
	}
	ctx, invitation := c.Request.Context(), c.Param("secret")
	if invitation != "" {
		if _, err := ui.Keeper.FindInvitation(ctx, invitation); err != nil {
			return err
		}
		// Another site must not tie someone to an account without their click.
		if from := c.GetHeader("Sec-Fetch-Site"); from != "" && from != "same-origin" {
			return site.Redirect(c, site.JoinPath(invitation))
		}
	}
	location, flow, err := ui.SSO.Begin(ctx, site.Absolute(ctx, ssoCallback))
	if err != nil {
		return ui.refuseSSO(c, c.Query("next"), err)
	}
	kept := url.Values{
		"state": {flow.State}, "nonce": {flow.Nonce}, "verifier": {flow.Verifier}, "invitation": {invitation},
		"next": {c.Query("next")},
	}
	site.KeepPrivate(c)
	site.SetCookie(c, flowCookie, kept.Encode(), ssoCallback, flowLife)
	c.Redirect(http.StatusSeeOther, location)
	return nil
}

func (ui *Pages) finishSSO(c *gin.Context) error {
	if ui.SSO == nil {
		return errNoSSO
	}
	ctx := c.Request.Context()
	if err := ui.Keeper.CountAttempt(c.ClientIP()); err != nil {
		return err
	}
	var kept url.Values
	if cookie, err := c.Request.Cookie(flowCookie); err == nil {
		kept, _ = url.ParseQuery(cookie.Value) // a damaged one has no state that matches
	}
	site.SetCookie(c, flowCookie, "", ssoCallback, -time.Second)
	flow := auth.Flow{State: kept.Get("state"), Nonce: kept.Get("nonce"), Verifier: kept.Get("verifier")}
	person, err := ui.SSO.Finish(ctx, site.Absolute(ctx, ssoCallback), flow, c.Request.URL.Query())
	if err != nil {
		return ui.refuseSSO(c, kept.Get("next"), err)
	}
	account, purpose, err := ui.Keeper.Admit(ctx, person, kept.Get("invitation"), ui.SSO.Welcome)
	if err != nil {
		return ui.refuseSSO(c, kept.Get("next"), err)
	}
	if purpose != "" {
		noteArrival(ctx, account, purpose)
	}
	return ui.enter(c, account, site.LocalOr(kept.Get("next"), "/"))
}

func (ui *Pages) refuseSSO(c *gin.Context, next string, cause error) error {
	page := signInPage{Next: site.LocalOr(next, "/"), SSO: true}
	if errors.Is(cause, auth.ErrProvider) {
		ui.Log.Error("single sign-on failed", "error", cause)
		page.Feedback = site.Feedback{
			Error: "single sign-on failed; the server's log has the cause", HTTPStatus: http.StatusBadGateway,
		}
	} else {
		page.Feedback = ui.TurnBack(cause)
	}
	return ui.Render(c, page.HTTPStatus, "signin", page)
}
