package server

import (
	"context"

	"github.com/gin-gonic/gin"

	"parascope/internal/auth"
)

// InviteFirstAdmin returns the path of the link that makes the first admin, or "" if the server needs none.
func (s *Server) InviteFirstAdmin(ctx context.Context) (string, error) {
	if populated, err := s.keeper.HasAccounts(ctx); err != nil || populated || !s.Access.NeedsAccounts() {
		return "", err
	}
	secret, err := s.keeper.InviteFirstAdmin(ctx)
	return JoinPath(secret), err
}

// JoinPath leads to the page of an invitation.
func JoinPath(secret string) string { return "/join/" + secret }

func (s *Server) showInvitation(c *gin.Context) error { return s.invitationForm(c, "", nil) }

func (s *Server) invitationForm(c *gin.Context, name string, cause error) error {
	invitation, err := s.keeper.FindInvitation(c.Request.Context(), c.Param("secret"))
	if err != nil {
		return err
	}
	keepPrivate(c)
	result := s.turnBack(cause)
	return s.form(c, "join", struct {
		feedback
		*auth.Invitation
		Name, Path  string
		SSO         bool
		MinPassword int
	}{result, invitation, name, JoinPath(c.Param("secret")), s.Access.SSO != nil, auth.MinPassword}, result)
}

func (s *Server) acceptInvitation(c *gin.Context) error {
	ctx := c.Request.Context()
	fields, err := signInFields(c)
	if err != nil {
		return err
	}
	account, purpose, err := s.keeper.Accept(ctx, c.Param("secret"), fields.Get("name"), fields.Get("password"))
	if err != nil {
		return s.invitationForm(c, fields.Get("name"), err)
	}
	noteArrival(ctx, account, purpose)
	return s.enter(c, account, "/")
}

func noteArrival(ctx context.Context, account *auth.Account, purpose auth.Purpose) {
	visitOf(ctx).Account = account
	action := "Join as " + account.Role.WithArticle()
	if purpose == auth.Reset {
		action = "Use a reset link"
	}
	noteAccountChange(ctx, action, account.Name)
}
