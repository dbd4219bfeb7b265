package payment

import (
	"context"
	"time"

	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/sign"
)

// The sandbox provider's name, and the path that its tokens follow.
const (
	SandboxName = "sandbox"
	SandboxPath = "/sandbox/pay/"
)

// Sandbox is a provider that moves no money: whoever has a payment's URL can mark it paid.
type Sandbox struct{ key *sign.Key }

// NewSandbox returns a sandbox whose URLs every node with the secret accepts.
func NewSandbox(secret sign.Secret) *Sandbox { return &Sandbox{key: secret.Key("sandbox payment")} }

// Expiry implements Provider. The sandbox takes money at any time, as a slow bank would.
func (s *Sandbox) Expiry(_, _ time.Time) time.Time { return time.Time{} }

// URL implements Provider.
func (s *Sandbox) URL(_ context.Context, bill Bill) (string, error) {
	return bill.Origin + SandboxPath + s.key.Seal(int64(bill.ID)), nil
}

// Refund implements Provider. No money came in, so none has to move.
func (s *Sandbox) Refund(context.Context, Payment, Refund) error { return nil }

// Payment returns the payment that a URL's token stands for.
func (s *Sandbox) Payment(token string) (id.Payment, error) {
	var fields [1]int64
	if !s.key.Open([]byte(token), fields[:]) {
		return 0, fault.ErrNotFound
	}
	return id.Payment(fields[0]), nil
}
