// Package money counts in fen, the minor unit, and never in floating point.
package money

import "fmt"

// Amount is a sum of money in fen.
type Amount int64

// MaxPrice is ten million yuan. It keeps the largest line total below 2^53,
// which every JSON reader holds exactly.
const MaxPrice Amount = 1_000_000_000

// Times returns the price of quantity units.
func (a Amount) Times(quantity int) Amount { return a * Amount(quantity) }

// Yuan formats the amount with two decimals, such as "1299.00".
func (a Amount) Yuan() string {
	if a < 0 {
		return "-" + (-a).Yuan()
	}
	return fmt.Sprintf("%d.%02d", a/100, a%100)
}
