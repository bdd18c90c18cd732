package auth

import (
	"context"
	"net/netip"
	"time"

	"gorm.io/gorm"

	"parascope/internal/base/fault"
	"parascope/internal/base/ratelimit"
	"parascope/internal/store"
)

// SessionLife is how long a browser stays signed in.
const SessionLife = 30 * day

var (
	errWrongPassword = fault.Unauthorized.Errorf("the name or the password is wrong")
	errNoSession     = fault.Unauthorized.Errorf("you are not signed in")
)

type session struct {
	Hash      string `gorm:"primaryKey"`
	AccountID string
	ExpiresAt time.Time
}

// Attempt is a name and a password that came from an address.
type Attempt struct {
	Name, Password, Address string
}

// Verify returns the account whose password this is. Attempts are rate-limited.
func (k *Keeper) Verify(ctx context.Context, attempt Attempt) (*Account, error) {
	if err := k.attempts.take(attempt.Address, attempt.Name, k.now()); err != nil {
		return nil, err
	}
	account, err := k.FindAccountNamed(ctx, attempt.Name)
	if fault.KindOf(err) == fault.NotFound {
		account = &Account{}
	} else if err != nil {
		return nil, err
	}
	switch matches, err := matchPassword(ctx, account.Password, attempt.Password); {
	case err != nil:
		return nil, err
	case !matches:
		return nil, errWrongPassword
	}
	k.attempts.forgive(attempt.Address, attempt.Name)
	return account, nil
}

// StartSession returns the secret for the cookie of an account that has just proved who it is.
func (k *Keeper) StartSession(ctx context.Context, account *Account) (string, error) {
	secret := store.NewSecret()
	return secret, k.write(ctx, func(tx *gorm.DB) error {
		// The password may have been replaced while it was being checked.
		if _, err := store.Take[Account](tx.Where("id = ? AND password = ?", account.ID, account.Password),
			errWrongPassword); err != nil {
			return err
		}
		if err := tx.Delete(&session{}, "expires_at <= ?", k.now()).Error; err != nil {
			return err
		}
		return tx.Create(&session{store.HashSecret(secret), account.ID, k.now().Add(SessionLife)}).Error
	})
}

// FindSession returns the account that a cookie's secret stands for.
func (k *Keeper) FindSession(ctx context.Context, secret string) (*Account, error) {
	return store.Take[Account](k.read(ctx).
		Where("id = (SELECT account_id FROM sessions WHERE hash = ? AND expires_at > ?)", store.HashSecret(secret), k.now()),
		errNoSession)
}

// EndSession signs one browser out.
func (k *Keeper) EndSession(ctx context.Context, secret string) error {
	return k.writer(ctx).Delete(&session{}, "hash = ?", store.HashSecret(secret)).Error
}

// EndSessions signs an account out everywhere.
func (k *Keeper) EndSessions(ctx context.Context, accountID string) error {
	return k.writer(ctx).Delete(&session{}, "account_id = ?", accountID).Error
}

// attempts slows the guessing of passwords. One address gets too few tries at a name to use up the name's own,
// so it cannot lock the owner out.
type attempts struct {
	byAddress, byBoth, byName *ratelimit.Limiter
}

func newAttempts() attempts {
	return attempts{
		byAddress: ratelimit.New(60, 2*time.Second),
		byBoth:    ratelimit.New(5, time.Minute),
		byName:    ratelimit.New(30, 10*time.Second),
	}
}

func (a attempts) take(address, name string, now time.Time) error {
	wait := a.byAddress.Take(networkOf(address), now)
	if wait == 0 {
		wait = a.byBoth.Take(bothKey(address, name), now)
	}
	if wait == 0 {
		wait = a.byName.Take(store.HashSecret(nameKey(name)), now)
	}
	return refusal(wait)
}

// CountAttempt is for a way of signing in that has no password, but that makes the server ask another.
func (k *Keeper) CountAttempt(address string) error {
	return refusal(k.attempts.byAddress.Take(networkOf(address), k.now()))
}

func refusal(wait time.Duration) error {
	if wait == 0 {
		return nil
	}
	return fault.Wait(wait, "there were too many attempts")
}

// forgive is for an attempt that had the right password.
func (a attempts) forgive(address, name string) { a.byBoth.Forget(bothKey(address, name)) }

func bothKey(address, name string) string {
	return networkOf(address) + store.HashSecret(nameKey(name))
}

// networkOf counts an IPv6 network as one address, since a single machine can use all of it.
func networkOf(address string) string {
	if ip, err := netip.ParseAddr(address); err == nil && ip.Unmap().Is6() {
		return netip.PrefixFrom(ip, 64).Masked().String()
	}
	return address
}
