package server

import (
	"net/url"

	"github.com/gin-gonic/gin"

	"parascope/internal/auth"
	"parascope/internal/base/fault"
)

type peoplePage struct {
	feedback
	Accounts    []auth.Account
	Invitations []auth.Invitation
	Fields      url.Values
	Issued      *IssuedInvitation
	SSO         *auth.SSO
}

func (s *Server) showPeople(c *gin.Context) error { return s.peopleForm(c, peoplePage{}) }

func (s *Server) peopleForm(c *gin.Context, page peoplePage) (err error) {
	if page.Accounts, err = s.keeper.FindAccounts(c.Request.Context()); err != nil {
		return err
	}
	if page.Invitations, err = s.keeper.FindInvitations(c.Request.Context()); err != nil {
		return err
	}
	page.SSO = s.Access.SSO
	keepPrivate(c)
	return s.form(c, "people", page, page.feedback)
}

// beginSetup turns sign-in on for a server that has done without.
func (s *Server) beginSetup(c *gin.Context) error {
	if !visitOf(c.Request.Context()).Open {
		return fault.Conflict.Errorf("this server has its first admin already")
	}
	secret, err := s.keeper.InviteFirstAdmin(c.Request.Context())
	if err != nil {
		return err
	}
	return redirect(c, JoinPath(secret))
}

func (s *Server) addInvitation(c *gin.Context) error {
	fields, err := postedFields(c)
	if err != nil {
		return err
	}
	issued, err := s.invite(c.Request.Context(), InvitationRequest{Role: auth.Role(fields.Get("role")), Label: fields.Get("label")})
	if err != nil {
		return s.peopleForm(c, peoplePage{feedback: s.turnBack(err), Fields: fields})
	}
	return s.peopleForm(c, peoplePage{Issued: &issued})
}

func (s *Server) withdrawInvitation(c *gin.Context) error {
	if _, err := s.withdraw(c.Request.Context(), c.Param("id")); err != nil {
		return err
	}
	return redirect(c, "/people")
}

func (s *Server) showPerson(c *gin.Context) error { return s.personForm(c, "", nil) }

func (s *Server) personForm(c *gin.Context, resetLink string, cause error) error {
	account, err := s.keeper.FindAccount(c.Request.Context(), c.Param("id"))
	if err != nil {
		return err
	}
	tokens, err := s.keeper.FindTokens(c.Request.Context(), account.ID)
	if err != nil {
		return err
	}
	keepPrivate(c)
	result := s.turnBack(cause)
	return s.form(c, "person", struct {
		feedback
		*auth.Account
		Tokens    []auth.Token
		ResetLink string
	}{result, account, tokens, resetLink}, result)
}

func (s *Server) changeRole(c *gin.Context) error {
	fields, err := postedFields(c)
	if err != nil {
		return err
	}
	account, err := s.setRole(c.Request.Context(), c.Param("id"), auth.Role(fields.Get("role")))
	if err != nil {
		return s.personForm(c, "", err)
	}
	if account.Name == auth.Actor(c.Request.Context()) && account.Role != auth.Admin {
		return redirect(c, "/account")
	}
	return redirect(c, "/people")
}

func (s *Server) resetPerson(c *gin.Context) error {
	issued, err := s.inviteBack(c.Request.Context(), c.Param("id"))
	return s.personForm(c, issued.URL, err)
}

func (s *Server) removePerson(c *gin.Context) error {
	if _, err := s.removeAccount(c.Request.Context(), c.Param("id")); err != nil {
		return s.personForm(c, "", err)
	}
	return redirect(c, "/people")
}

func (s *Server) revokePersonsToken(c *gin.Context) error {
	token, err := s.revokeToken(c.Request.Context(), c.Param("token"))
	if err != nil {
		return err
	}
	return redirect(c, "/people/"+token.AccountID)
}
