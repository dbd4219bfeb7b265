// Package sign seals a few numbers into a short URL-safe token that any node
// can check with no I/O. A token is signed, not encrypted: its holder can read it.
package sign

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"hash"
	"sync"
)

const (
	macSize = 16
	// MaxFields is the most numbers that a token can hold.
	MaxFields = 8
)

// Secret is the shop's one secret, from which every key derives.
type Secret string

// Derive returns 32 bytes that serve one purpose and reveal nothing of the others.
func (s Secret) Derive(purpose string) []byte {
	mac := hmac.New(sha256.New, []byte(s))
	mac.Write([]byte(purpose))
	return mac.Sum(nil)
}

// Key returns the key for one kind of token. It opens no other kind.
func (s Secret) Key(purpose string) *Key {
	derived := s.Derive(purpose)
	return &Key{scratch: sync.Pool{New: func() any {
		return &scratch{mac: hmac.New(sha256.New, derived), text: base64.RawURLEncoding.Strict()}
	}}}
}

// Key seals and opens tokens. It is safe for concurrent use, and opening does not allocate.
type Key struct{ scratch sync.Pool }

type scratch struct {
	mac  hash.Hash
	text *base64.Encoding
	raw  [MaxFields*8 + macSize]byte
	sum  [sha256.Size]byte
}

func (s *scratch) sign(body []byte) []byte {
	s.mac.Reset()
	s.mac.Write(body)
	return s.mac.Sum(s.sum[:0])[:macSize]
}

// Seal returns a token that holds fields.
func (k *Key) Seal(fields ...int64) string {
	s := k.scratch.Get().(*scratch)
	defer k.scratch.Put(s)
	raw := s.raw[:0]
	for _, field := range fields {
		raw = binary.BigEndian.AppendUint64(raw, uint64(field))
	}
	return s.text.EncodeToString(append(raw, s.sign(raw)...))
}

// Open fills fields from a token, and reports whether this key sealed it with that many.
func (k *Key) Open(token []byte, fields []int64) bool {
	s := k.scratch.Get().(*scratch)
	defer k.scratch.Put(s)
	body := len(fields) * 8
	raw := s.raw[:body+macSize]
	if len(token) != s.text.EncodedLen(len(raw)) {
		return false
	}
	if n, err := s.text.Decode(raw, token); err != nil || n != len(raw) {
		return false
	}
	if !hmac.Equal(raw[body:], s.sign(raw[:body])) {
		return false
	}
	for i := range fields {
		fields[i] = int64(binary.BigEndian.Uint64(raw[i*8:]))
	}
	return true
}
