package db

import (
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"time"
)

type list []any

// In is the argument for "IN (?)". An empty list matches nothing, also after NOT.
func In[T any](values []T) any {
	items := make(list, len(values))
	for i, value := range values {
		items[i] = value
	}
	return items
}

// bind expands each In argument and turns times into numbers. With pad, a list
// repeats its last item up to a power of two, so that few statements are prepared.
func bind(query string, args []any, pad bool) (string, []any) {
	bound := make([]any, 0, len(args))
	if !slices.ContainsFunc(args, func(arg any) bool { _, ok := arg.(list); return ok }) {
		return query, appendArgs(bound, args...)
	}
	var text strings.Builder
	for _, arg := range args {
		before, after, _ := strings.Cut(query, "?")
		query = after
		items, ok := arg.(list)
		switch {
		case !ok:
			items = list{arg}
		case len(items) == 0:
			items = list{nil}
		}
		count := len(items)
		if pad {
			count = 1 << bits.Len(uint(count-1))
		}
		text.WriteString(before)
		text.WriteString(repeat("?", count))
		bound = appendArgs(bound, items...)
		for range count - len(items) {
			bound = append(bound, bound[len(bound)-1])
		}
	}
	text.WriteString(query)
	return text.String(), bound
}

func appendArgs(bound []any, args ...any) []any {
	for _, arg := range args {
		if moment, ok := arg.(time.Time); ok {
			if arg = nil; !moment.IsZero() {
				arg = moment.UnixMilli()
			}
		}
		bound = append(bound, arg)
	}
	return bound
}

func repeat(item string, count int) string { return strings.Repeat(item+",", count-1) + item }

type millis time.Time

func (m *millis) Scan(src any) error {
	switch n := src.(type) {
	case nil:
		*m = millis{}
	case int64:
		*m = millis(time.UnixMilli(n).UTC())
	default:
		return fmt.Errorf("a time is stored as %T", src)
	}
	return nil
}

// Document is a value kept in a column as JSON.
type Document struct{ value any }

// JSON wraps an argument, or a pointer to scan into.
func JSON(value any) Document { return Document{value} }

// Value implements driver.Valuer.
func (d Document) Value() (driver.Value, error) {
	text, err := json.Marshal(d.value)
	return string(text), err
}

// Scan implements sql.Scanner.
func (d Document) Scan(src any) error {
	if text, ok := src.(string); ok {
		return json.Unmarshal([]byte(text), d.value)
	}
	text, _ := src.([]byte)
	return json.Unmarshal(text, d.value)
}
