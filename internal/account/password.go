package account

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"

	"flashmall/internal/cores"
	"flashmall/internal/fault"
)

const (
	minPassword, maxPassword = 8, 256

	maxWaitingHashes = 512
	maxHashWait      = 20 * time.Second

	hashPrefix = "$argon2id$v=19$m=%d,t=%d,p=%d$"
)

// cost is Argon2id's price. Each hash stores its own, so it can be raised.
type cost struct {
	memoryKiB, passes uint32
	threads           uint8
}

// currentCost is OWASP's recommended minimum.
func currentCost() cost { return cost{memoryKiB: 19 * 1024, passes: 2, threads: 1} }

func checkPassword(field, password string) error {
	if length := utf8.RuneCountInString(password); length < minPassword || length > maxPassword {
		return fault.Invalid(field, "must be from %d to %d characters", minPassword, maxPassword)
	}
	return nil
}

// hasher gives passwords at most half the cores, and during a rush so little
// time that fewer than one claim in a hundred meets a hash.
type hasher struct {
	// idle has, for each core that may hash and is free, when it last did.
	idle chan time.Time
	// admitted has a slot for each hash at work or waiting.
	admitted chan struct{}
	rushing  func() bool
}

func newHasher(rushing func() bool) *hasher {
	h := &hasher{
		idle:     make(chan time.Time, max(1, cores.Count()/2)),
		admitted: make(chan struct{}, maxWaitingHashes),
		rushing:  rushing,
	}
	for range cap(h.idle) {
		h.idle <- time.Time{}
	}
	return h
}

func (h *hasher) full() bool { return len(h.admitted) == cap(h.admitted) }

// yield waits for a rush to pass, or until a core has rested for as long as about two hundred hashes take.
func (h *hasher) yield(lastHash time.Time) {
	const rest, lookEvery = 5 * time.Second, 25 * time.Millisecond
	for time.Since(lastHash) < rest && h.rushing() {
		time.Sleep(lookEvery)
	}
}

func (h *hasher) derive(ctx context.Context, password string, salt []byte, c cost) ([]byte, error) {
	select {
	case h.admitted <- struct{}{}:
		defer func() { <-h.admitted }()
	default:
		return nil, fault.ErrBusy
	}
	ctx, cancel := context.WithTimeout(ctx, maxHashWait)
	defer cancel()
	select {
	case lastHash := <-h.idle:
		defer func() { h.idle <- time.Now() }()
		h.yield(lastHash)
		return argon2.IDKey([]byte(password), salt, c.passes, c.memoryKiB, c.threads, 32), nil
	case <-ctx.Done():
		return nil, fault.ErrBusy
	}
}

// hash returns the password's hash in the PHC string format.
func (h *hasher) hash(ctx context.Context, password string) (string, error) {
	salt := make([]byte, 16)
	rand.Read(salt)
	c := currentCost()
	key, err := h.derive(ctx, password, salt, c)
	text := base64.RawStdEncoding.EncodeToString
	return fmt.Sprintf(hashPrefix, c.memoryKiB, c.passes, c.threads) + text(salt) + "$" + text(key), err
}

// verify reports whether password has the stored hash. With none stored, it spends the same time to say no.
func (h *hasher) verify(ctx context.Context, password, stored string) (bool, error) {
	if stored == "" {
		_, err := h.hash(ctx, password)
		return false, err
	}
	var c cost
	var rest string
	if _, err := fmt.Sscanf(stored, hashPrefix+"%s", &c.memoryKiB, &c.passes, &c.threads, &rest); err != nil {
		return false, fmt.Errorf("read a stored password hash: %w", err)
	}
	saltText, want, _ := strings.Cut(rest, "$")
	salt, err := base64.RawStdEncoding.DecodeString(saltText)
	if err != nil {
		return false, fmt.Errorf("read a stored password salt: %w", err)
	}
	key, err := h.derive(ctx, password, salt, c)
	if err != nil {
		return false, err
	}
	return subtle.ConstantTimeCompare(base64.RawStdEncoding.AppendEncode(nil, key), []byte(want)) == 1, nil
}
