package auth

import (
	"cmp"
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
	"gorm.io/gorm"

	"parascope/internal/base/fault"
	"parascope/internal/store"
)

// ErrProvider marks a failure of the provider or of its settings, whose cause is for the operator.
var ErrProvider = errors.New("single sign-on failed")

var providerClient = &http.Client{Timeout: 15 * time.Second}

// SSO signs people in through an OpenID Connect provider.
type SSO struct {
	Issuer, ClientID, ClientSecret string
	Welcome

	// provider is found at the first sign-in, so that the server starts, and passwords work, while it is down.
	provider atomic.Pointer[oidc.Provider]
}

// Flow is what a browser keeps while it is at the provider.
type Flow struct {
	State, Nonce, Verifier string
}

func (s *SSO) discover(ctx context.Context, callback string) (*oidc.Provider, *oauth2.Config, error) {
	provider := s.provider.Load()
	if provider == nil {
		var err error
		if provider, err = oidc.NewProvider(ctx, s.Issuer); err != nil {
			return nil, nil, fmt.Errorf("%w: asking %s for its settings: %w", ErrProvider, s.Issuer, err)
		}
		s.provider.Store(provider)
	}
	return provider, &oauth2.Config{
		ClientID: s.ClientID, ClientSecret: s.ClientSecret, Endpoint: provider.Endpoint(),
		RedirectURL: callback, Scopes: []string{oidc.ScopeOpenID, "email", "profile"},
	}, nil
}

// Begin returns the provider's page that the browser should go to.
func (s *SSO) Begin(ctx context.Context, callback string) (string, Flow, error) {
	_, config, err := s.discover(oidc.ClientContext(ctx, providerClient), callback)
	if err != nil {
		return "", Flow{}, err
	}
	flow := Flow{State: store.NewSecret(), Nonce: store.NewSecret(), Verifier: oauth2.GenerateVerifier()}
	return config.AuthCodeURL(flow.State, oidc.Nonce(flow.Nonce), oauth2.S256ChallengeOption(flow.Verifier)), flow, nil
}

// Finish checks the query with which the provider sent the browser back.
func (s *SSO) Finish(ctx context.Context, callback string, flow Flow, query url.Values) (Identity, error) {
	if !sameSecret(flow.State, query.Get("state")) {
		return Identity{}, fault.Unauthorized.Errorf("this sign-in took too long, or began in another browser: try again")
	}
	if refusal := query.Get("error"); refusal != "" {
		return Identity{}, fault.Unauthorized.Errorf("the provider did not sign you in: %s",
			cmp.Or(query.Get("error_description"), refusal))
	}
	ctx = oidc.ClientContext(ctx, providerClient)
	provider, config, err := s.discover(ctx, callback)
	if err != nil {
		return Identity{}, err
	}
	person, err := identify(ctx, provider, config, flow, query.Get("code"))
	if err != nil {
		return Identity{}, fmt.Errorf("%w: %w", ErrProvider, err)
	}
	return person, nil
}

func identify(
	ctx context.Context, provider *oidc.Provider, config *oauth2.Config, flow Flow, code string,
) (Identity, error) {
	granted, err := config.Exchange(ctx, code, oauth2.VerifierOption(flow.Verifier))
	if err != nil {
		return Identity{}, err
	}
	signed, _ := granted.Extra("id_token").(string)
	token, err := provider.Verifier(&oidc.Config{ClientID: config.ClientID}).Verify(ctx, signed)
	if err != nil {
		return Identity{}, err
	}
	if !sameSecret(flow.Nonce, token.Nonce) || token.Subject == "" {
		return Identity{}, errors.New("the ID token has the wrong nonce, or no subject")
	}
	var said claims
	if err := token.Claims(&said); err != nil {
		return Identity{}, err
	}
	said.Issuer = token.Issuer
	// Some providers keep the address, or its standing, out of the ID token.
	if (said.Email == "" || said.Verified == nil) && !said.identity().EmailVerified && provider.UserInfoEndpoint() != "" {
		if info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(granted)); err == nil &&
			info.Subject == token.Subject && info.Email != "" {
			said.Email, said.Verified, said.DomainVerified = info.Email, info.EmailVerified, nil
		}
	}
	return said.identity(), nil
}

func sameSecret(ours, theirs string) bool {
	return ours != "" && subtle.ConstantTimeCompare([]byte(ours), []byte(theirs)) == 1
}

// Identity is a person for whom the provider of single sign-on vouches.
type Identity struct {
	Issuer, Subject string
	Email, Username string
	EmailVerified   bool
}

// key is what ties an identity to an account. Names and addresses never do, since they change hands.
func (i Identity) key() *string { return new(i.Issuer + " " + i.Subject) }

func (i Identity) name() string {
	if i.EmailVerified && i.Email != "" {
		return i.Email
	}
	return cmp.Or(i.Username, i.Email, i.Subject)
}

// Welcome says who may join through single sign-on without an invitation.
type Welcome struct {
	Domains []string // of verified email addresses
	Role    Role
}

func (w Welcome) coversAddress(person Identity) bool {
	at := strings.LastIndexByte(person.Email, '@')
	// Not EqualFold, for which the Kelvin sign is a k.
	same := func(domain string) bool {
		theirs := person.Email[at+1:]
		return len(theirs) == len(domain) && strings.EqualFold(theirs, domain)
	}
	return at > 0 && slices.ContainsFunc(w.Domains, same)
}

// Admit returns the account of an identity, which it makes if the invitation or the welcome allows. The invitation may
// be empty. So is the purpose, for an identity that had its account already.
func (k *Keeper) Admit(
	ctx context.Context, person Identity, invitation string, welcome Welcome,
) (account *Account, purpose Purpose, err error) {
	err = k.write(ctx, func(tx *gorm.DB) (err error) {
		if account, err = store.Take[Account](tx.Where("identity = ?", person.key()), nil); err != nil {
			return err
		}
		newcomer := Account{Name: person.name(), Identity: person.key(), Role: welcome.Role}
		switch {
		case account != nil && invitation != "":
			return fault.Conflict.Errorf("you have the account %q already, so this link is still unused: sign in without it",
				account.Name)
		case account != nil:
			return nil
		case invitation != "":
			account, purpose, err = k.accept(tx, invitation, newcomer)
		case welcome.coversAddress(person) && !person.EmailVerified:
			return fault.Forbidden.Errorf("the provider does not say that %q is verified: ask an admin for an invitation",
				person.Email)
		case welcome.coversAddress(person):
			account, purpose, err = &newcomer, Join, createAccount(tx, &newcomer)
		default:
			return fault.Forbidden.Errorf("there is no account here for %q: ask an admin for an invitation", person.name())
		}
		return err
	})
	return account, purpose, err
}
