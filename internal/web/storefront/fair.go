package storefront

import "flashmall/internal/sale"

// mostPerBuyer is the limit, except that an entry in a draw is for one unit.
func (l *listing) mostPerBuyer() int {
	if l.Mode == sale.ModeDraw {
		return 1
	}
	return l.LimitPerBuyer
}

// age is duration for a span that may be days long.
func (v *view) age(seconds int) string {
	const hour, day = 3600, 24 * 3600
	switch {
	case seconds%day == 0:
		return v.t("fair.days", "Count", seconds/day)
	case seconds%hour == 0:
		return v.t("fair.hours", "Count", seconds/hour)
	}
	return v.duration(seconds)
}
