package auth

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
	"gorm.io/gorm"

	"parascope/internal/base/fault"
	"parascope/internal/base/prose"
	"parascope/internal/store"
)

// Account is a person, or a machine, that can sign in.
type Account struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	NameKey   string    `json:"-"`
	Role      Role      `json:"role" enum:"viewer,member,admin"`
	Password  string    `json:"-"` // its hash
	Identity  *string   `json:"-"`
	CreatedAt time.Time `json:"created_at"`
}

// HasPassword is false for an account that has only single sign-on.
func (a Account) HasPassword() bool { return a.Password != "" }

// nameKey leaves out what a reader would not see as a difference.
func nameKey(name string) string {
	visible := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, name)
	return prose.Tidy(cases.Fold().String(norm.NFKC.String(visible)))
}

// HasAccounts says whether anyone can sign in.
func (k *Keeper) HasAccounts(ctx context.Context) (bool, error) {
	if k.populated.Load() {
		return true, nil
	}
	found, err := hasAccounts(k.read(ctx))
	if found {
		k.populated.Store(true)
	}
	return found, err
}

func hasAccounts(db *gorm.DB) (found bool, err error) {
	err = db.Raw("SELECT EXISTS (SELECT 1 FROM accounts)").Scan(&found).Error
	return found, err
}

// FindAccounts returns every account, by name.
func (k *Keeper) FindAccounts(ctx context.Context) ([]Account, error) {
	return store.All[Account](k.read(ctx).Order("name_key"))
}

// FindAccountNamed takes no notice of case.
func (k *Keeper) FindAccountNamed(ctx context.Context, name string) (*Account, error) {
	return store.Take[Account](k.read(ctx).Where("name_key = ?", nameKey(name)),
		fault.NotFound.Errorf("nobody has the name %q", name))
}

// FindAccount returns the account with this id.
func (k *Keeper) FindAccount(ctx context.Context, id string) (*Account, error) {
	return findAccount(k.read(ctx), id)
}

func findAccount(db *gorm.DB, id string) (*Account, error) {
	return store.Take[Account](db.Where("id = ?", id),
		fault.NotFound.Errorf("there is no account with the id %q: it may have been removed", id))
}

// CreateAccount adds an account with a password.
func (k *Keeper) CreateAccount(ctx context.Context, name, password string, role Role) (*Account, error) {
	hash, err := hashPassword(ctx, password)
	if err != nil {
		return nil, err
	}
	account := &Account{Name: name, Role: role, Password: hash}
	return account, k.write(ctx, func(tx *gorm.DB) error { return createAccount(tx, account) })
}

func createAccount(tx *gorm.DB, account *Account) (err error) {
	if account.Name, err = cleanLine("name", account.Name); err != nil {
		return err
	}
	if account.ID, account.NameKey = store.NewID(), nameKey(account.Name); account.NameKey == "" {
		return fault.Invalid.Errorf("the name is empty: give one")
	}
	if err := checkNewRole(tx, account.Role); err != nil {
		return err
	}
	if err = tx.Create(account).Error; errors.Is(err, gorm.ErrDuplicatedKey) {
		return fault.Conflict.Errorf("another account has the name %q", account.Name)
	}
	return err
}

func checkNewRole(tx *gorm.DB, role Role) error {
	if err := role.Check(); err != nil {
		return err
	}
	found, err := hasAccounts(tx)
	if err == nil && !found && role != Admin {
		return fault.Conflict.Errorf("the first account must be an admin, or nobody could manage the others")
	}
	return err
}

// changeAccount finds an account and changes it, in one transaction.
func (k *Keeper) changeAccount(
	ctx context.Context, id string, change func(*gorm.DB, *Account) error,
) (account *Account, err error) {
	err = k.write(ctx, func(tx *gorm.DB) error {
		if account, err = findAccount(tx, id); err != nil {
			return err
		}
		return change(tx, account)
	})
	return account, err
}

// SetRole takes effect at the account's next request.
func (k *Keeper) SetRole(ctx context.Context, id string, role Role) (*Account, error) {
	if err := role.Check(); err != nil {
		return nil, err
	}
	return k.changeAccount(ctx, id, func(tx *gorm.DB, account *Account) error {
		if role != Admin {
			if err := giveUpAdmin(tx, account); err != nil {
				return err
			}
		}
		return tx.Model(account).Update("role", role).Error
	})
}

// RemoveAccount also ends its sessions and tokens. What it made stays, under its name.
func (k *Keeper) RemoveAccount(ctx context.Context, id string) (*Account, error) {
	return k.changeAccount(ctx, id, func(tx *gorm.DB, account *Account) error {
		if err := giveUpAdmin(tx, account); err != nil {
			return err
		}
		return tx.Delete(account).Error
	})
}

// giveUpAdmin keeps the last admin, and withdraws the invitations by which a former one could come back.
func giveUpAdmin(tx *gorm.DB, account *Account) error {
	if account.Role != Admin {
		return nil
	}
	admins, err := store.Count(tx.Model(&Account{}).Where("role = ?", Admin))
	if err != nil {
		return err
	}
	if admins == 1 {
		return fault.Conflict.Errorf("this is the last admin: make someone else an admin first")
	}
	return tx.Delete(&Invitation{}, "created_by = ?", account.Name).Error
}

// SetPassword also signs the account out everywhere.
func (k *Keeper) SetPassword(ctx context.Context, id, password string) (*Account, error) {
	hash, err := hashPassword(ctx, password)
	if err != nil {
		return nil, err
	}
	return k.changeAccount(ctx, id, func(tx *gorm.DB, account *Account) error {
		account.Password = hash
		return saveCredentials(tx, account)
	})
}

// saveCredentials stores a new way of signing in, and ends what was opened the old way.
func saveCredentials(tx *gorm.DB, account *Account) error {
	if err := tx.Delete(&session{}, "account_id = ?", account.ID).Error; err != nil {
		return err
	}
	if err := tx.Delete(&Invitation{}, "account_id = ?", account.ID).Error; err != nil {
		return err
	}
	return tx.Select("password", "identity").Updates(account).Error
}

// Role says what an account may do.
type Role string

// Each role includes those before it.
const (
	Viewer Role = "viewer" // reads everything
	Member Role = "member" // also adds, changes, deletes and shares
	Admin  Role = "admin"  // also manages people and the server
)

// Roles lists the roles, the weakest first.
func Roles() []Role { return []Role{Viewer, Member, Admin} }

// Includes says whether r may do all that other may.
func (r Role) Includes(other Role) bool {
	roles := Roles()
	return slices.Index(roles, r) >= max(0, slices.Index(roles, other))
}

// Check refuses a word that is no role.
func (r Role) Check() error {
	if !slices.Contains(Roles(), r) {
		return fault.Invalid.Errorf("%q is no role: choose viewer, member or admin", string(r))
	}
	return nil
}

// WithArticle gives "an admin" or "a member".
func (r Role) WithArticle() string {
	if r == Admin {
		return "an admin"
	}
	return "a " + string(r)
}
