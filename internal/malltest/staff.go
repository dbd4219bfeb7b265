package malltest

import "crypto/rand"

// StaffPassword is the password of every member that Member adds.
const StaffPassword = "a staff password"

// Member is a member of staff under test.
type Member struct{ ID, Email string }

func grant(role, merchant string, more JSON) JSON {
	if more["role"] = role; merchant != "" {
		more["merchant_id"] = merchant
	}
	return more
}

// Member adds a member of staff. merchant is an id for the merchant role, and otherwise empty.
func (c *Client) Member(role, merchant string) Member {
	c.T.Helper()
	added := c.Admin("POST /staff", grant(role, merchant, JSON{"email": role + "-" + rand.Text()[:6] + "@example.com", "password": StaffPassword})).Must(201)
	return Member{ID: added.Text("id"), Email: added.Text("email")}
}

// StaffLogIn returns the token of a new session.
func (c *Client) StaffLogIn(m Member) string {
	c.T.Helper()
	return c.Call("", "POST /staff/login", JSON{"email": m.Email, "password": StaffPassword}).Must(200).Text("token")
}

// StaffKey returns a new API key: the quickest way to call as a role. merchant is as for Member.
func (c *Client) StaffKey(role, merchant string) string {
	c.T.Helper()
	return c.Admin("POST /api-keys", grant(role, merchant, JSON{"name": role + " key"})).Must(201).Text("key")
}
