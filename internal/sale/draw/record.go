package draw

import (
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
)

// Record is what the public may know of a draw so far.
type Record struct {
	Status     string `json:"status" enum:"open,drawing,awaiting_value,drawn" doc:"open lasts until the entries are closed."`
	Commitment string `json:"commitment" doc:"The hex SHA-256 of the seed's bytes."`
	Source     string `json:"public_value_source,omitempty" doc:"What the operator named as the public value."`

	EntryCount  *int   `json:"entry_count,omitempty"`
	Digest      string `json:"entries_sha256,omitempty" doc:"The hex SHA-256 of the entries, each followed by a line feed."`
	PublicValue string `json:"public_value,omitempty"`
	Seed        string `json:"seed,omitempty" doc:"In hex."`
	Units       *int   `json:"units,omitempty" doc:"How many units were drawn for, one to a winner."`

	Entries []Entry `json:"entries,omitzero" doc:"In ascending order."`
	Winners []Entry `json:"winners,omitzero" doc:"In rank order."`
}

// ErrNotDrawn means that there is no result to check yet.
var ErrNotDrawn = errors.New("the draw has not been made yet")

// Verify recomputes a draw. It returns the whole ranking, or the first thing that is wrong.
func (r *Record) Verify() ([]Entry, error) {
	if r.Seed == "" && r.Status != "drawn" && len(r.Winners) == 0 {
		return nil, ErrNotDrawn
	}
	seed, err := hex.DecodeString(r.Seed)
	switch {
	case r.Seed == "":
		return nil, errors.New("the seed is withheld")
	case err != nil || hex.EncodeToString(seed) != r.Seed || Commitment(seed) != r.Commitment:
		return nil, errors.New("the seed is not the one that was committed to")
	case r.Units == nil || *r.Units < 0:
		return nil, errors.New("the number of units is missing")
	case r.Source == "" && r.PublicValue != "":
		return nil, errors.New("a public value was mixed in, though none was named")
	case r.Source != "" && r.PublicValue == "" && len(r.Entries) > 0:
		return nil, errors.New("the public value that was named is missing")
	}
	if err := r.verifyEntries(); err != nil {
		return nil, err
	}
	key := NewKey(seed, r.Digest, r.PublicValue)
	ranking := key.Rank(r.Entries)
	winners := ranking[:min(*r.Units, len(ranking))]
	if len(r.Winners) != len(winners) {
		return nil, fmt.Errorf("%d winners are listed, where there should be %d", len(r.Winners), len(winners))
	}
	for i, winner := range winners {
		if r.Winners[i] != winner {
			return nil, fmt.Errorf("winner %d is listed as %s, but the rule gives %s", i+1, r.Winners[i], winner)
		}
	}
	return ranking, nil
}

func (r *Record) verifyEntries() error {
	switch {
	case !slices.IsSortedFunc(r.Entries, Compare):
		return errors.New("the entries are not in ascending order")
	case len(slices.Compact(slices.Clone(r.Entries))) != len(r.Entries):
		return errors.New("an entry is listed twice")
	case Digest(r.Entries) != r.Digest:
		return errors.New("the entries do not match entries_sha256")
	case r.EntryCount == nil || *r.EntryCount != len(r.Entries):
		return errors.New("the entries do not match entry_count")
	}
	return nil
}
