// Package fault names the outcomes that callers are meant to handle.
//
// A fault has a stable code and a message that is safe to show. Any other
// error is a surprise, and is logged rather than shown.
package fault

import (
	"errors"
	"fmt"
	"maps"
	"time"
)

// Kind is the class of a fault; the web layer maps it to a status.
type Kind int

// The kinds of fault.
const (
	KindInvalid Kind = iota + 1
	KindUnauthorized
	KindForbidden
	KindNotFound
	KindConflict
	KindTooLarge
	KindRateLimited
	KindBusy
)

// Error is an expected outcome. Two are the same to errors.Is when their codes match.
type Error struct {
	Kind    Kind
	Code    string
	Message string
	// Details are extra members of the reply, such as the order that used up a limit.
	Details map[string]any
	// RetryAfter is the wait to suggest, for the kinds that pass with time.
	RetryAfter time.Duration
}

// The faults that every capability shares.
var (
	ErrInvalid      = &Error{Kind: KindInvalid, Code: "invalid", Message: "the request is not valid"}
	ErrUnauthorized = &Error{Kind: KindUnauthorized, Code: "unauthorized", Message: "sign in first"}
	ErrForbidden    = Forbidden("forbidden", "this is not allowed")
	ErrNotFound     = &Error{Kind: KindNotFound, Code: "not_found", Message: "there is no such thing"}
	ErrTooLarge     = &Error{Kind: KindTooLarge, Code: "too_large", Message: "the request is too large"}
	ErrRateLimited  = &Error{Kind: KindRateLimited, Code: "rate_limited", Message: "too many requests; slow down", RetryAfter: time.Second}
	ErrBusy         = &Error{Kind: KindBusy, Code: "busy", Message: "the shop is busy; try again shortly", RetryAfter: time.Second}
)

// Conflict declares a business refusal.
func Conflict(code, message string) *Error {
	return &Error{Kind: KindConflict, Code: code, Message: message}
}

// Forbidden declares a refusal for want of a permission.
func Forbidden(code, message string) *Error {
	return &Error{Kind: KindForbidden, Code: code, Message: message}
}

// Invalid reports a bad value. The message continues the field's name:
// Invalid("quota", "must be at least %d", 1).
func Invalid(field, format string, args ...any) *Error {
	return ErrInvalid.Saying(field+" "+fmt.Sprintf(format, args...)).With("field", field)
}

func (e *Error) Error() string { return e.Message }

// Is matches by code, so that a fault with details still matches its declaration.
func (e *Error) Is(target error) bool {
	other, ok := target.(*Error)
	return ok && other.Code == e.Code
}

// Saying returns a copy with another message.
func (e *Error) Saying(message string) *Error {
	changed := *e
	changed.Message = message
	return &changed
}

// With returns a copy that carries one more detail.
func (e *Error) With(name string, value any) *Error {
	changed := *e
	changed.Details = map[string]any{name: value}
	maps.Copy(changed.Details, e.Details)
	return &changed
}

// As returns the fault inside err, or nil when there is none.
func As(err error) *Error {
	found, _ := errors.AsType[*Error](err)
	return found
}
