package money

// Points is a number of loyalty points. One is worth one fen.
type Points int64

// Worth is what the points take off a total.
func (p Points) Worth() Amount { return Amount(p) }
