package caller

import (
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/staff"
)

// Access is who may use a route. The staff's roles combine, as in Operators|Support.
type Access int

// The kinds of access. Operators may use every route that any staff may.
const (
	Public Access = 1 << iota
	Buyers
	Operators
	Support
	// Merchants is only for a route whose handler keeps to the caller's Scope.
	Merchants

	Staff = Operators | Support | Merchants
)

// Roles returns the staff roles that have the access.
func (a Access) Roles() []staff.Role {
	var roles []staff.Role
	for _, role := range [...]staff.Role{staff.Operator, staff.Support, staff.Merchant} {
		if a.admits(role) {
			roles = append(roles, role)
		}
	}
	return roles
}

func (a Access) admits(role staff.Role) bool {
	return role == staff.Operator && a&Staff != 0 || role == staff.Support && a&Support != 0 || role == staff.Merchant && a&Merchants != 0
}

// May returns nil when the caller has the access.
func (c Caller) May(access Access) error {
	switch {
	case access&Public != 0, access&Buyers != 0 && c.Buyer != 0, c.Staff != nil && access.admits(c.Staff.Role):
		return nil
	case c == Caller{}:
		return fault.ErrUnauthorized
	}
	return fault.ErrForbidden
}

// Scope is the merchant whose things alone the caller may see and change. It is zero for all but merchants.
func (c Caller) Scope() id.Merchant {
	if c.Staff == nil {
		return 0
	}
	return c.Staff.Merchant
}

// Reach returns fault.ErrNotFound when owner's things are outside the caller's Scope.
func (c Caller) Reach(owner id.Merchant) error {
	if scope := c.Scope(); scope != 0 && scope != owner {
		return fault.ErrNotFound
	}
	return nil
}
