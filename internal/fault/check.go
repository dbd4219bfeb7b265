package fault

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Range checks that low <= value <= high. Combine checks with cmp.Or.
func Range[T ~int | ~int64](field string, value, low, high T) error {
	if value < low || value > high {
		return Invalid(field, "must be from %d to %d", low, high)
	}
	return nil
}

// Text checks a required line of text of at most limit characters.
func Text(field, value string, limit int) error {
	if strings.TrimSpace(value) == "" {
		return Invalid(field, "must not be empty")
	}
	return OptionalText(field, value, limit)
}

// OptionalText is Text for a value that may be empty.
func OptionalText(field, value string, limit int) error {
	switch {
	case utf8.RuneCountInString(value) > limit:
		return Invalid(field, "must be at most %d characters", limit)
	case !utf8.ValidString(value), strings.ContainsFunc(value, unicode.IsControl):
		return Invalid(field, "must be one line of UTF-8 text")
	}
	return nil
}
