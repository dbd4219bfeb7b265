package demo

import (
	"context"
	"errors"

	"flashmall/internal/account"
	"flashmall/internal/catalog"
	"flashmall/internal/staff"
)

func sampleRoles() []staff.Role { return []staff.Role{staff.Operator, staff.Support, staff.Merchant} }

// StaffEmails are the console's sample accounts, by role.
func StaffEmails() map[staff.Role]string {
	emails := map[staff.Role]string{}
	for _, role := range sampleRoles() {
		emails[role] = string(role) + "@example.com"
	}
	return emails
}

func (k *Keeper) addStaff(ctx context.Context) error {
	for _, role := range sampleRoles() {
		grant := staff.Grant{Role: role}
		if role == staff.Merchant {
			grant.Merchant = catalog.House
		}
		_, err := k.shop.Staff.Add(ctx, staff.Person{Email: StaffEmails()[role], Password: Password}, grant)
		if err != nil && !errors.Is(err, account.ErrEmailTaken) {
			return err
		}
	}
	return nil
}
