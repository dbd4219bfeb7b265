package money

import "math/bits"

// Share returns part/whole of a, rounded down, for 0 <= part <= whole.
func Share[T, W ~int | ~int64](a T, part, whole W) T {
	if whole == 0 {
		return 0
	}
	high, low := bits.Mul64(uint64(a), uint64(part))
	share, _ := bits.Div64(high, low, uint64(whole))
	return T(share)
}

// Slice returns the piece of a that lies from one part of a whole to another.
// Pieces that cover the whole add up to exactly a, however it is cut.
func Slice[T, W ~int | ~int64](a T, from, to, whole W) T {
	return Share(a, to, whole) - Share(a, from, whole)
}

// Split divides a in proportion to weights. The pieces add up to exactly a,
// and none exceeds its weight unless a exceeds their sum.
func (a Amount) Split(weights []Amount) []Amount {
	var whole, before Amount
	for _, weight := range weights {
		whole += weight
	}
	pieces := make([]Amount, len(weights))
	for i, weight := range weights {
		pieces[i] = Slice(a, before, before+weight, whole)
		before += weight
	}
	return pieces
}
