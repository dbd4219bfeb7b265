package db

import "flashmall/internal/id"

// Page asks for part of a list that runs from the newest id to the oldest.
// Query with "id < page.Before() ORDER BY id DESC LIMIT page.Fetch()".
type Page struct {
	// Cursor is the last id of the previous page, or zero.
	Cursor int64
	Limit  int
}

// Before is the id that the page's rows are below. No list reaches a rehearsal's rows.
func (p Page) Before() int64 {
	if p.Cursor == 0 {
		return id.Rehearsal
	}
	return p.Cursor
}

// Fetch is one more than the limit: the extra row shows that there is a next page.
func (p Page) Fetch() int { return p.Limit + 1 }

// List is one page of results. Next is the cursor of the following page, or zero.
type List[T any] struct {
	Items []T
	Next  int64
}

// Cut turns the rows fetched for a page into a list.
func Cut[T any, K ~int64](p Page, rows []T, key func(T) K) List[T] {
	if len(rows) <= p.Limit {
		return List[T]{Items: rows}
	}
	return List[T]{Items: rows[:p.Limit], Next: int64(key(rows[p.Limit-1]))}
}
