package team

import (
	"context"

	"parascope/internal/auth"
	"parascope/internal/base/fault"
	"parascope/internal/server/site"
)

// IssuedToken is a new token, with the only copy of its secret.
type IssuedToken struct {
	auth.Token
	Secret string `json:"token" doc:"Shown this once"`
}

// InvitationRequest asks for a link that makes one account.
type InvitationRequest struct {
	Role  auth.Role `json:"role" enum:"viewer,member,admin"`
	Label string    `json:"label,omitempty" doc:"Whom it is for"`
}

// IssuedInvitation is a new invitation, with the only copy of its link.
type IssuedInvitation struct {
	auth.Invitation
	URL string `json:"url" doc:"Shown this once"`
}

// IssueToken makes a token for the sender's own account.
func (t *Team) IssueToken(ctx context.Context, wish auth.NewToken) (IssuedToken, error) {
	account, err := OwnAccount(ctx)
	if err != nil {
		return IssuedToken{}, err
	}
	token, secret, err := t.Keeper.CreateToken(ctx, account, wish)
	if err != nil {
		return IssuedToken{}, err
	}
	NoteAccountChange(ctx, "Make a token", token.Title())
	return IssuedToken{*token, secret}, nil
}

// RevokeToken lets an admin end anyone's token, a person their own, and a token itself.
func (t *Team) RevokeToken(ctx context.Context, id string) (*auth.Token, error) {
	v, owner := site.VisitOf(ctx), ""
	if !v.IsAdmin() && (v.Token == nil || v.Token.ID != id) {
		account, err := OwnAccount(ctx)
		if err != nil {
			return nil, err
		}
		owner = account.ID
	}
	token, err := t.Keeper.RevokeToken(ctx, owner, id)
	if err == nil {
		NoteAccountChange(ctx, "Revoke a token", token.Title())
	}
	return token, err
}

// Invite makes a link that makes one account.
func (t *Team) Invite(ctx context.Context, request InvitationRequest) (IssuedInvitation, error) {
	invitation, secret, err := t.Keeper.Invite(ctx, request.Role, request.Label)
	if err != nil {
		return IssuedInvitation{}, err
	}
	NoteAccountChange(ctx, "Invite "+request.Role.WithArticle(), invitation.Label)
	return IssuedInvitation{*invitation, site.Absolute(ctx, site.JoinPath(secret))}, nil
}

// InviteBack makes a link that resets an account's password.
func (t *Team) InviteBack(ctx context.Context, accountID string) (IssuedInvitation, error) {
	invitation, secret, err := t.Keeper.InviteBack(ctx, accountID)
	if err != nil {
		return IssuedInvitation{}, err
	}
	NoteAccountChange(ctx, "Make a reset link", invitation.Label)
	return IssuedInvitation{*invitation, site.Absolute(ctx, site.JoinPath(secret))}, nil
}

// Withdraw ends an invitation.
func (t *Team) Withdraw(ctx context.Context, id string) (*auth.Invitation, error) {
	invitation, err := t.Keeper.Withdraw(ctx, id)
	if err == nil {
		NoteAccountChange(ctx, "Withdraw an invitation", invitation.Label)
	}
	return invitation, err
}

// SetRole gives an account another role.
func (t *Team) SetRole(ctx context.Context, id string, role auth.Role) (*auth.Account, error) {
	account, err := t.Keeper.SetRole(ctx, id, role)
	if err == nil {
		NoteAccountChange(ctx, "Make someone "+role.WithArticle(), account.Name)
	}
	return account, err
}

// RemoveAccount removes an account with its tokens.
func (t *Team) RemoveAccount(ctx context.Context, id string) (*auth.Account, error) {
	account, err := t.Keeper.RemoveAccount(ctx, id)
	if err == nil {
		NoteAccountChange(ctx, "Remove an account", account.Name)
	}
	return account, err
}

var errNoAccounts = fault.Conflict.Errorf("this server has no accounts, and so no tokens: " +
	"add the first one with 'dashboard user add', or on the People page")

// OwnAccount is for what only a person may do. A token that could make another would outlive its own revoking.
func OwnAccount(ctx context.Context) (*auth.Account, error) {
	switch v := site.VisitOf(ctx); {
	case v.Account == nil:
		return nil, errNoAccounts
	case v.Token != nil:
		return nil,
			fault.Forbidden.Errorf("a token cannot do this: sign in with a browser, or use 'dashboard user' on the server")
	default:
		return v.Account, nil
	}
}
