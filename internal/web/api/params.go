package api

import (
	"context"
	"strconv"

	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/web/caller"
)

// Ref is the {id} in a path.
type Ref[T ~int64] struct {
	Text string `path:"id"`
}

// ID returns the id. Malformed text gives 0, which names nothing and so ends as not_found.
func (r Ref[T]) ID() T { return optionalID[T](r.Text) }

func optionalID[T ~int64](text string) T {
	parsed, _ := id.Parse[T](text)
	return parsed
}

// QueryID is an optional id in a query, such as a filter or a cursor.
type QueryID[T ~int64] struct{ id T }

// UnmarshalText implements encoding.TextUnmarshaler.
func (q *QueryID[T]) UnmarshalText(text []byte) (err error) {
	q.id, err = id.Parse[T](string(text))
	return err
}

// Paging is the query of a list.
type Paging struct {
	Cursor QueryID[int64] `query:"cursor" doc:"The previous page's next."`
	Limit  int            `query:"limit" default:"50" minimum:"1" maximum:"1000"`
}

func (p Paging) page() db.Page { return db.Page{Cursor: p.Cursor.id, Limit: p.Limit} }

// List is one page of a list.
type List[T any] struct {
	Items []T     `json:"items"`
	Next  *string `json:"next" doc:"The cursor of the following page, or null."`
}

func listed[T any](list db.List[T], err error) (List[T], error) {
	page := List[T]{Items: list.Items}
	if page.Items == nil {
		page.Items = []T{}
	}
	if list.Next != 0 {
		page.Next = new(strconv.FormatInt(list.Next, 10))
	}
	return page, err
}

// body is a request that is only a JSON body.
type body[T any] struct{ Body T }

// refBody is a request with an {id} in its path and a JSON body.
type refBody[K ~int64, T any] struct {
	Ref[K]
	Body T
}

// refPaging is a request for a list that belongs to the {id} in its path.
type refPaging[K ~int64] struct {
	Ref[K]
	Paging
}

func buyerOf(ctx context.Context) id.Buyer { return caller.From(ctx).Buyer }

// valueOr is for an optional field whose zero must be refused rather than taken as absent.
func valueOr[T any](given *T, otherwise T) T {
	if given == nil {
		return otherwise
	}
	return *given
}
