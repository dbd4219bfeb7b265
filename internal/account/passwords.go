package account

import "context"

// Passwords hashes passwords that are not buyers'. It has a queue of its own,
// so a wave of buyers logging in keeps nobody else waiting.
type Passwords struct{ hasher *hasher }

// NewPasswords returns a hasher that spends little time while rushing reports true.
func NewPasswords(rushing func() bool) Passwords { return Passwords{newHasher(rushing)} }

// Hash checks a new password, which came in field, and returns what to store.
func (p Passwords) Hash(ctx context.Context, field, password string) (string, error) {
	if err := checkPassword(field, password); err != nil {
		return "", err
	}
	return p.hasher.hash(ctx, password)
}

// Verify reports whether password has the stored hash. With none stored, it spends the same time to say no.
func (p Passwords) Verify(ctx context.Context, password, stored string) (bool, error) {
	return p.hasher.verify(ctx, password, stored)
}

// ParseEmail returns the normal form of an address, or why it is none.
func ParseEmail(email string) (string, error) {
	email = NormalEmail(email)
	return email, checkEmail(email)
}
