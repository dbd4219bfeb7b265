package id

import "strconv"

// Rehearsal is the bit that is set in the ids of a rehearsal's offer, buyers and
// orders, and in no other. Parse refuses those ids and lists end below them, so
// code that knows nothing of rehearsals can neither show nor change one.
const Rehearsal = 1 << 62

// Rehearsed reports whether the id belongs to a rehearsal.
func (i ID[K]) Rehearsed() bool { return i >= Rehearsal }

// ParseRehearsed is Parse for a rehearsal's ids alone. Any other text gives 0.
func ParseRehearsed[T ~int64](text string) T {
	if n, err := strconv.ParseUint(text, 10, 63); err == nil && n >= Rehearsal {
		return T(n)
	}
	return 0
}
