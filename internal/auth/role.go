package auth

import (
	"slices"

	"parascope/internal/base/fault"
)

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
