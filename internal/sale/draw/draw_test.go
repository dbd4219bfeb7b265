package draw

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// neighbours are the worst entries for a weak rule: they differ in a few low bits.
func neighbours(count int) []Entry {
	entries := make([]Entry, count)
	for i := range entries {
		binary.BigEndian.PutUint64(entries[i][8:], uint64(i))
	}
	return entries
}

func chiSquare(counts []int, total int) (sum float64) {
	expected := float64(total) / float64(len(counts))
	for _, count := range counts {
		sum += (float64(count) - expected) * (float64(count) - expected) / expected
	}
	return sum
}

func TestEveryEntryAndEveryOrderIsAsLikelyAsAnother(t *testing.T) {
	const draws = 12_000
	random, seed := rand.NewChaCha8([32]byte{1}), make([]byte, 32)
	crowd, few := neighbours(50), neighbours(5)
	wins, lasts, orders := make([]int, len(crowd)), make([]int, len(crowd)), map[[5]Entry]int{}
	for range draws {
		_, _ = random.Read(seed)
		key := NewKey(seed, Digest(crowd), "")
		ranking := key.Rank(crowd)
		wins[ranking[0][15]]++
		lasts[ranking[len(crowd)-1][15]]++
		orders[[5]Entry(key.Rank(few))]++
	}
	var ofOrders []int
	for _, count := range orders {
		ofOrders = append(ofOrders, count)
	}
	if len(ofOrders) != 120 {
		t.Fatalf("only %d of the 120 orders of five entries came up", len(ofOrders))
	}

	// The bounds are the 0.1% and 99.9% points for 49 and for 119 degrees of freedom.
	for _, test := range []struct {
		name      string
		counts    []int
		low, high float64
	}{{"first place", wins, 24.0, 85.4}, {"last place", lasts, 24.0, 85.4}, {"the whole order", ofOrders, 77.0, 172.4}} {
		if got := chiSquare(test.counts, draws); got < test.low || got > test.high {
			t.Errorf("chi-square of %s is %.1f, want from %.1f to %.1f", test.name, got, test.low, test.high)
		}
	}
}

func honestRecord() Record {
	seed, entries := []byte(strings.Repeat("s", 32)), neighbours(40)
	key := NewKey(seed, Digest(entries), "42")
	return Record{
		Commitment: Commitment(seed), Seed: hex.EncodeToString(seed), Source: "an index", PublicValue: "42",
		EntryCount: new(40), Digest: Digest(entries), Entries: entries, Units: new(5), Winners: key.Rank(entries)[:5],
	}
}

func TestVerifyNamesWhatWasChanged(t *testing.T) {
	honest := honestRecord()
	ranking, err := honest.Verify()
	if err != nil {
		t.Fatal(err)
	}
	redigest := func(r *Record) { r.Digest, r.EntryCount = Digest(r.Entries), new(len(r.Entries)) }
	for _, test := range []struct {
		saying string
		change func(*Record)
	}{
		{"seed", func(r *Record) { r.Seed = "00" + r.Seed[2:] }},
		{"withheld", func(r *Record) { r.Seed = "" }},
		{"withheld", func(r *Record) { r.Seed, r.Status, r.Winners = "", "drawn", nil }},
		{"entries_sha256", func(r *Record) { r.Entries[39][0] = 1 }},
		{"the rule gives", func(r *Record) { r.Entries[39][0] = 1; redigest(r) }},
		{"listed twice", func(r *Record) { r.Entries[1] = r.Entries[0]; redigest(r) }},
		{"ascending", func(r *Record) { slices.Reverse(r.Entries); redigest(r) }},
		{"winner 5", func(r *Record) { r.Winners[4] = ranking[5] }},
		{"winner 1", func(r *Record) { slices.Reverse(r.Winners) }},
		{"4 winners", func(r *Record) { r.Winners = r.Winners[:4] }},
		{"the rule gives", func(r *Record) { r.PublicValue = "43" }},
		{"is missing", func(r *Record) { r.PublicValue = "" }},
		{"none was named", func(r *Record) { r.Source = "" }},
		{"units", func(r *Record) { r.Units = new(-1) }},
	} {
		record := honestRecord()
		test.change(&record)
		if _, err := record.Verify(); err == nil || !strings.Contains(err.Error(), test.saying) {
			t.Errorf("%v, want an error with %q", err, test.saying)
		}
	}
	if _, err := (&Record{Commitment: honest.Commitment}).Verify(); !errors.Is(err, ErrNotDrawn) {
		t.Errorf("before the draw: %v", err)
	}
}

func TestAnEntryHasOneSpelling(t *testing.T) {
	for _, text := range []string{"", "ab", strings.Repeat("AB", 16), strings.Repeat("ab", 17), strings.Repeat("zz", 16)} {
		if err := json.Unmarshal([]byte(`"`+text+`"`), new(Entry)); err == nil {
			t.Errorf("%q was read as an entry", text)
		}
	}
}
