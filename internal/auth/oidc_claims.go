package auth

import (
	"cmp"
	"strings"
)

// personalAccounts is the tenant of Microsoft's consumers, for whom no organisation vouches.
const personalAccounts = "9188040d-6c67-4c5b-b112-36a304b66dad"

// claims are what an ID token says of a person.
type claims struct {
	Issuer   string `json:"iss"`
	Subject  string `json:"sub"`
	Email    string `json:"email"`
	Verified any    `json:"email_verified"`
	Username string `json:"preferred_username"`

	// Microsoft Entra sends these, and no email_verified.
	DomainVerified any    `json:"xms_edov"`
	Tenant         string `json:"tid"`
	Home           string `json:"idp"` // of a guest
}

func (c claims) identity() Identity {
	person := Identity{
		Issuer: c.Issuer, Subject: c.Subject, Email: c.Email, Username: c.Username,
		EmailVerified: c.Email != "" && (isTrue(c.Verified) || isTrue(c.DomainVerified)),
	}
	// Entra's email may be anything, but a member's sign-in name is at a domain that the tenant has proved it owns.
	if !person.EmailVerified && c.isEntraMember() && strings.Contains(c.Username, "@") {
		person.Email, person.EmailVerified = c.Username, true
	}
	return person
}

func (c claims) isEntraMember() bool {
	return c.Tenant != "" && c.Tenant != personalAccounts && strings.HasSuffix(c.Issuer, "/"+c.Tenant+"/v2.0") &&
		cmp.Or(c.Home, c.Issuer) == c.Issuer
}

// isTrue also reads text, which some providers send.
func isTrue(claim any) bool { return claim == true || claim == "true" || claim == "1" }
