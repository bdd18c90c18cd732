package auth

import (
	"context"
	"time"

	"gorm.io/gorm"

	"parascope/internal/base/fault"
	"parascope/internal/store"
)

// Purpose says what an invitation's link does.
type Purpose string

// The purposes of an invitation.
const (
	Setup Purpose = "setup" // makes the first admin, and works only while there is none
	Join  Purpose = "join"  // makes an account
	Reset Purpose = "reset" // gives an account a new way of signing in
)

var invitationLife = map[Purpose]time.Duration{Setup: time.Hour, Join: 7 * day, Reset: day}

var errNoInvitation = fault.NotFound.Errorf("this link has been used, has expired or was withdrawn: " +
	"ask an admin for another")

// Invitation is a link that works once.
type Invitation struct {
	ID        string    `json:"id"`
	Hash      string    `json:"-"`
	Purpose   Purpose   `json:"purpose" enum:"setup,join,reset"`
	Role      Role      `json:"role" enum:"viewer,member,admin"`
	Label     string    `json:"label" doc:"Whom it is for"`
	AccountID *string   `json:"-"`
	CreatedBy string    `json:"created_by,omitempty"`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at"`
}

// InviteFirstAdmin returns the secret of a link that replaces any earlier one.
func (k *Keeper) InviteFirstAdmin(ctx context.Context) (string, error) {
	return k.invite(ctx, &Invitation{Purpose: Setup, Role: Admin}, func(tx *gorm.DB) error {
		return tx.Delete(&Invitation{}, "purpose = ?", Setup).Error
	})
}

// Invite returns the only copy of the secret of a link that makes one account.
func (k *Keeper) Invite(
	ctx context.Context, role Role, label string,
) (invitation *Invitation, secret string, err error) {
	invitation = &Invitation{Purpose: Join, Role: role}
	if invitation.Label, err = cleanLine("label", label); err != nil {
		return nil, "", err
	}
	secret, err = k.invite(ctx, invitation, func(tx *gorm.DB) error { return checkNewRole(tx, role) })
	return invitation, secret, err
}

// InviteBack returns the secret of a link by which an account's owner chooses a new password. It
// replaces any earlier one.
func (k *Keeper) InviteBack(ctx context.Context, accountID string) (invitation *Invitation, secret string, err error) {
	invitation = &Invitation{Purpose: Reset, AccountID: &accountID}
	secret, err = k.invite(ctx, invitation, func(tx *gorm.DB) error {
		account, err := findAccount(tx, accountID)
		if err != nil {
			return err
		}
		invitation.Role, invitation.Label = account.Role, account.Name
		return tx.Delete(&Invitation{}, "account_id = ?", accountID).Error
	})
	return invitation, secret, err
}

func (k *Keeper) invite(ctx context.Context, invitation *Invitation, prepare func(tx *gorm.DB) error) (string, error) {
	secret := store.NewSecret()
	invitation.ID, invitation.Hash, invitation.CreatedBy = store.NewID(), store.HashSecret(secret), Actor(ctx)
	invitation.ExpiresAt = k.now().Add(invitationLife[invitation.Purpose])
	return secret, k.write(ctx, func(tx *gorm.DB) error {
		if err := prepare(tx); err != nil {
			return err
		}
		return tx.Create(invitation).Error
	})
}

func (k *Keeper) pending(db *gorm.DB) *gorm.DB {
	return k.unexpired(db).Where("purpose <> ? OR NOT EXISTS (SELECT 1 FROM accounts)", Setup)
}

// FindInvitations returns those that can still be used, the newest first.
func (k *Keeper) FindInvitations(ctx context.Context) ([]Invitation, error) {
	return store.All[Invitation](k.pending(k.read(ctx)).Order("created_at DESC"))
}

// FindInvitation returns the invitation with this secret, without using it up.
func (k *Keeper) FindInvitation(ctx context.Context, secret string) (*Invitation, error) {
	return k.findInvitation(k.read(ctx), secret)
}

func (k *Keeper) findInvitation(db *gorm.DB, secret string) (*Invitation, error) {
	return store.Take[Invitation](k.pending(db).Where("hash = ?", store.HashSecret(secret)), errNoInvitation)
}

// Withdraw ends an invitation.
func (k *Keeper) Withdraw(ctx context.Context, id string) (*Invitation, error) {
	return remove[Invitation](ctx, k, id,
		fault.NotFound.Errorf("there is no invitation with the id %q: it may have been used", id))
}

// Accept uses up an invitation with a password. A reset keeps the account's name.
func (k *Keeper) Accept(
	ctx context.Context, secret, name, password string,
) (account *Account, purpose Purpose, err error) {
	// First, so that a stranger cannot keep the server hashing.
	if _, err := k.FindInvitation(ctx, secret); err != nil {
		return nil, "", err
	}
	hash, err := hashPassword(ctx, password)
	if err != nil {
		return nil, "", err
	}
	err = k.write(ctx, func(tx *gorm.DB) (err error) {
		account, purpose, err = k.accept(tx, secret, Account{Name: name, Password: hash})
		return err
	})
	return account, purpose, err
}

// accept makes or resets an account with the newcomer's password or identity. A reset leaves no other
// way of signing in.
func (k *Keeper) accept(tx *gorm.DB, secret string, newcomer Account) (*Account, Purpose, error) {
	invitation, err := k.findInvitation(tx, secret)
	if err != nil {
		return nil, "", err
	}
	if err := tx.Delete(invitation).Error; err != nil {
		return nil, "", err
	}
	if invitation.Purpose != Reset {
		newcomer.Role = invitation.Role
		return &newcomer, invitation.Purpose, createAccount(tx, &newcomer)
	}
	account, err := findAccount(tx, *invitation.AccountID)
	if err != nil {
		return nil, "", err
	}
	account.Password, account.Identity = newcomer.Password, newcomer.Identity
	return account, Reset, saveCredentials(tx, account)
}
