package auth

import (
	"cmp"
	"context"
	"time"

	"gorm.io/gorm"

	"parascope/internal/base/fault"
	"parascope/internal/store"
)

const (
	// tokenPrefix lets people and scanners recognise a token that has leaked.
	tokenPrefix = "parascope_"
	// useNotedEvery keeps reading requests from writing each time, and useNotedWithin from waiting long for the writer.
	useNotedEvery  = 10 * time.Minute
	useNotedWithin = time.Second
)

// Token lets a program act as an account.
type Token struct {
	ID        string     `json:"id"`
	Hash      string     `json:"-"`
	AccountID string     `json:"-"`
	Account   Account    `json:"account"`
	Label     string     `json:"label"`
	Role      Role       `json:"role" enum:"viewer,member,admin" doc:"It can never do more than its account can"`
	CreatedAt time.Time  `json:"created_at"`
	ExpiresAt *time.Time `json:"expires_at"`
	UsedAt    *time.Time `json:"used_at" doc:"To within ten minutes"`
}

// NewToken asks for a token.
type NewToken struct {
	Label string `json:"label" doc:"What it is for"`
	Role  Role   `json:"role,omitempty" enum:"viewer,member,admin" doc:"Default: the account's own"`
	Days  int    `json:"days,omitempty" doc:"How long it works. Default: until it is revoked"`
}

// Title tells the token from those of other accounts.
func (t Token) Title() string { return t.Label + ", of " + t.Account.Name }

// Power is the lesser of the token's role and its account's.
func (t Token) Power() Role {
	if t.Account.Role.Includes(t.Role) {
		return t.Role
	}
	return t.Account.Role
}

// CreateToken returns the only copy of the token's secret.
func (k *Keeper) CreateToken(
	ctx context.Context, account *Account, request NewToken,
) (token *Token, secret string, err error) {
	secret = tokenPrefix + store.NewSecret()
	token = &Token{
		ID: store.NewID(), Hash: store.HashSecret(secret), AccountID: account.ID, Account: *account,
		Role: cmp.Or(request.Role, account.Role),
	}
	if token.Label, err = cleanLine("label", request.Label); err != nil {
		return nil, "", err
	}
	if token.Label == "" {
		return nil, "", fault.Invalid.Errorf("the label is empty: say what the token is for")
	}
	if token.ExpiresAt, err = k.expiry(request.Days); err != nil {
		return nil, "", err
	}
	if err := token.Role.Check(); err != nil {
		return nil, "", err
	}
	if !account.Role.Includes(token.Role) {
		return nil, "", fault.Invalid.Errorf("%s cannot have the token of %s",
			account.Role.WithArticle(), token.Role.WithArticle())
	}
	return token, secret, k.writer(ctx).Omit("Account").Create(token).Error
}

// UseToken returns the token with this secret, and notes that it is in use.
func (k *Keeper) UseToken(ctx context.Context, secret string) (*Token, error) {
	token, err := store.Take[Token](k.unexpired(k.read(ctx)).Joins("Account").Where("hash = ?", store.HashSecret(secret)),
		fault.Unauthorized.Errorf("the token is wrong, has expired or was revoked: make another on your account's page"))
	if err == nil && (token.UsedAt == nil || k.now().Sub(*token.UsedAt) > useNotedEvery) {
		ctx, cancel := context.WithTimeout(ctx, useNotedWithin)
		defer cancel()
		// A busy or full disk must not stop a request that only reads.
		_ = k.writer(ctx).Model(&Token{ID: token.ID}).Update("used_at", k.now())
	}
	return token, err
}

// FindTokens returns the working tokens of an account, or of all if its id is empty, the newest first.
func (k *Keeper) FindTokens(ctx context.Context, accountID string) ([]Token, error) {
	return store.All[Token](k.unexpired(k.read(ctx)).Joins("Account").Where(&Token{AccountID: accountID}).
		Order("tokens.created_at DESC"))
}

// RevokeToken ends a token of an account, or of any if its id is empty.
func (k *Keeper) RevokeToken(ctx context.Context, accountID, id string) (token *Token, err error) {
	err = k.write(ctx, func(tx *gorm.DB) (err error) {
		token, err = store.Take[Token](tx.Joins("Account").Where(&Token{AccountID: accountID}).Where("tokens.id = ?", id),
			fault.NotFound.Errorf("there is no token with the id %q: it may have been revoked already", id))
		if err != nil {
			return err
		}
		return tx.Delete(&Token{ID: id}).Error
	})
	return token, err
}
