package stock

// AtMost is a condition, with its arguments, for a query over SKUs: that the one
// whose id is in a column has at most so many units available.
func AtMost(units int) func(column string) (string, []any) {
	return func(column string) (string, []any) {
		return `(SELECT available FROM stock WHERE stock.id = ` + column + `) <= ?`, []any{units}
	}
}
