package api

import (
	"context"

	"parascope/internal/auth"
	"parascope/internal/server/site"
	"parascope/internal/server/team"
)

func (a *Accounts) mountShare() {
	register(a.API, create("/shares", "Make a share link"), onBody(a.Team.Share))
	register(a.API, get("/shares", "List share links").openTo(site.Members),
		func(ctx context.Context, in *Paged) (*answer[team.ShareList], error) {
			return respond(a.Team.ListShares(ctx, in.Offset, in.Limit))
		})
	register(a.API, remove("/shares/{id}", "Revoke a share link"), onID(a.Team.RevokeShare))
}

// Caller says as whom the server takes a request.
type Caller struct {
	Name string    `json:"name" doc:"Empty on a server without accounts"`
	Role auth.Role `json:"role" enum:"viewer,member,admin"`
}

// AccountList is every account, by name.
type AccountList struct {
	Accounts []auth.Account `json:"users"`
}

// RoleChange gives an account another role.
type RoleChange struct {
	Role auth.Role `json:"role" enum:"viewer,member,admin"`
}

// TokenList is the tokens that work, the newest first.
type TokenList struct {
	Tokens []auth.Token `json:"tokens"`
}

// InvitationList is the invitations that can still be used, the newest first.
type InvitationList struct {
	Invitations []auth.Invitation `json:"invitations"`
}

// ChangeList is a page of the log of changes, the newest first.
type ChangeList struct {
	Changes []auth.Change `json:"changes"`
	Total   int           `json:"total"`
}

// Mount adds the operations.
func (a *Accounts) Mount() {
	register(a.API, get("/me", "Get your name and role"), func(ctx context.Context, _ *struct{}) (*answer[Caller], error) {
		return respond(Caller{auth.Actor(ctx), site.VisitOf(ctx).Role}, nil)
	})
	register(a.API, get("/changes", "List changes, and who made them"), a.listChanges)

	register(a.API, get("/tokens", "List your tokens, or as an admin everyone's"), a.listTokens)
	register(a.API, create("/tokens", "Make a token").openTo(site.Viewers), onBody(a.Team.IssueToken))
	register(a.API, remove("/tokens/{id}", "Revoke a token").openTo(site.Viewers), onID(a.Team.RevokeToken))

	register(a.API, get("/users", "List accounts").openTo(site.Admins),
		func(ctx context.Context, _ *struct{}) (*answer[AccountList], error) {
			accounts, err := a.Team.Keeper.FindAccounts(ctx)
			return respond(AccountList{accounts}, err)
		})
	register(a.API, patch("/users/{id}", "Change a role").openTo(site.Admins),
		func(ctx context.Context, in *withBody[RoleChange]) (*answer[*auth.Account], error) {
			return respond(a.Team.SetRole(ctx, in.ID, in.Body.Role))
		})
	register(a.API, remove("/users/{id}", "Remove an account").openTo(site.Admins), onID(a.Team.RemoveAccount))
	register(a.API, create("/users/{id}/reset", "Make a reset link").openTo(site.Admins), onID(a.Team.InviteBack))

	register(a.API, get("/invitations", "List invitations").openTo(site.Admins),
		func(ctx context.Context, _ *struct{}) (*answer[InvitationList], error) {
			invitations, err := a.Team.Keeper.FindInvitations(ctx)
			return respond(InvitationList{invitations}, err)
		})
	register(a.API, create("/invitations", "Invite someone").openTo(site.Admins), onBody(a.Team.Invite))
	register(a.API, remove("/invitations/{id}", "Withdraw an invitation").openTo(site.Admins), onID(a.Team.Withdraw))
	a.mountShare()
}

func (a *Accounts) listTokens(ctx context.Context, _ *struct{}) (*answer[TokenList], error) {
	owner := ""
	if v := site.VisitOf(ctx); !v.IsAdmin() {
		owner = v.Account.ID
	}
	tokens, err := a.Team.Keeper.FindTokens(ctx, owner)
	return respond(TokenList{tokens}, err)
}

func (a *Accounts) listChanges(ctx context.Context, in *struct {
	Paged
	Actor string `query:"actor" doc:"Only those of the account with this name"`
}) (*answer[ChangeList], error) {
	changes, total, err := a.Team.FindChanges(ctx, in.Actor, in.Offset, in.Limit)
	return respond(ChangeList{changes, total}, err)
}
