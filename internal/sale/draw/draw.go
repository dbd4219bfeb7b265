// Package draw is the rule that ranks a draw's entries, and the check of a
// published draw against it. docs/fairness.md states the same rule in words.
package draw

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"slices"
)

// Entry stands for one buyer in one draw, and tells nobody who that is.
type Entry [16]byte

func (e Entry) String() string { return hex.EncodeToString(e[:]) }

// MarshalText makes an entry 32 hex digits.
func (e Entry) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, e[:]), nil }

// UnmarshalText takes only what MarshalText writes, because the rule hashes that text.
func (e *Entry) UnmarshalText(text []byte) error {
	raw, err := hex.AppendDecode(e[:0], text)
	if err != nil || len(raw) != len(e) || bytes.ContainsAny(text, "ABCDEF") {
		return errors.New("an entry is 32 lower-case hex digits")
	}
	return nil
}

// Compare orders entries as their text sorts.
func Compare(a, b Entry) int { return bytes.Compare(a[:], b[:]) }

// Commitment binds the shop to a seed without showing it.
func Commitment(seed []byte) string {
	sum := sha256.Sum256(seed)
	return hex.EncodeToString(sum[:])
}

// Digest fixes a sorted list of entries.
func Digest(entries []Entry) string {
	hash := sha256.New()
	var lines []byte
	for some := range slices.Chunk(entries, 1024) {
		lines = lines[:0]
		for _, e := range some {
			lines = append(hex.AppendEncode(lines, e[:]), '\n')
		}
		hash.Write(lines)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// Key is all that decides a draw, as hex digits.
type Key [2 * sha256.Size]byte

// NewKey mixes a seed, the Digest of the entries, and the public value, which may be empty.
func NewKey(seed []byte, digest, publicValue string) (key Key) {
	sum := sha256.Sum256([]byte(hex.EncodeToString(seed) + "\n" + digest + "\n" + publicValue))
	hex.Encode(key[:], sum[:])
	return key
}

func (k *Key) hash(e Entry) [sha256.Size]byte {
	var text [len(k) + 2*len(e)]byte
	hex.Encode(text[copy(text[:], k[:]):], e[:])
	return sha256.Sum256(text[:])
}

// Score is the first 63 bits of what an entry is ranked by. The lowest comes first.
func (k *Key) Score(e Entry) int64 {
	sum := k.hash(e)
	return int64(binary.BigEndian.Uint64(sum[:]) >> 1)
}

// Rank returns the entries, best first.
func (k *Key) Rank(entries []Entry) []Entry {
	type scored struct {
		score int64
		index int
	}
	scores := make([]scored, len(entries))
	for i, e := range entries {
		scores[i] = scored{k.Score(e), i}
	}
	slices.SortFunc(scores, func(a, b scored) int {
		if a.score != b.score {
			return cmp.Compare(a.score, b.score)
		}
		x, y := k.hash(entries[a.index]), k.hash(entries[b.index])
		return bytes.Compare(x[:], y[:])
	})
	ranked := make([]Entry, len(entries))
	for i, s := range scores {
		ranked[i] = entries[s.index]
	}
	return ranked
}
