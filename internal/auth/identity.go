package auth

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"gorm.io/gorm"

	"parascope/internal/base/fault"
	"parascope/internal/store"
)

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

func (w Welcome) admits(person Identity) bool {
	at := strings.LastIndexByte(person.Email, '@')
	// Not EqualFold, for which the Kelvin sign is a k.
	same := func(domain string) bool {
		theirs := person.Email[at+1:]
		return len(theirs) == len(domain) && strings.EqualFold(theirs, domain)
	}
	return person.EmailVerified && at > 0 && slices.ContainsFunc(w.Domains, same)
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
		case welcome.admits(person):
			account, purpose, err = &newcomer, Join, createAccount(tx, &newcomer)
		default:
			return fault.Forbidden.Errorf("there is no account here for %q: ask an admin for an invitation", person.name())
		}
		return err
	})
	return account, purpose, err
}
