package shop

import "bytes"

// Role is the part of the work that a node does.
type Role string

// The roles.
const (
	RoleAll    Role = "all"
	RoleSale   Role = "sale"
	RoleShop   Role = "shop"
	RoleWorker Role = "worker"
)

// Does reports whether a node in this role does a part.
func (r Role) Does(part Role) bool { return r == RoleAll || r == part }

// Serves reports whether a node in this role answers at a path.
func (r Role) Serves(path []byte) bool {
	if r == RoleAll {
		return true
	}
	switch string(path) {
	case "/healthz", "/readyz", "/metrics":
		return true
	}
	if bytes.HasPrefix(path, []byte("/api/v1/offers/")) || bytes.HasPrefix(path, []byte("/api/v1/claims/")) {
		return r == RoleSale
	}
	return r == RoleShop
}
