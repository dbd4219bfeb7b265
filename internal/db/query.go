package db

import (
	"context"
	"database/sql"
	"time"

	"flashmall/internal/fault"
)

// Querier is something to read from: a DB, a Tx or a snapshot.
type Querier interface {
	// UseIndex follows a table's name, to keep the planner on the named index.
	UseIndex(name string) string
	each(ctx context.Context, visit func(Row) error, query string, args []any) error
}

// Row is the current row of a query.
type Row struct{ rows *sql.Rows }

// Scan copies the row's columns into dest.
func (r Row) Scan(dest ...any) error {
	for i, field := range dest {
		if moment, ok := field.(*time.Time); ok {
			dest[i] = (*millis)(moment)
		}
	}
	return r.rows.Scan(dest...)
}

// Columns names the row's columns.
func (r Row) Columns() ([]string, error) { return r.rows.Columns() }

// Each calls visit for every row. It holds a connection meanwhile, so visit must not query.
func Each(ctx context.Context, q Querier, visit func(Row) error, query string, args ...any) error {
	return q.each(ctx, visit, query, args)
}

// All returns every row as a T, never nil. fields names where the columns go.
func All[T any](ctx context.Context, q Querier, fields func(*T) []any, query string, args ...any) ([]T, error) {
	items := []T{}
	err := q.each(ctx, func(row Row) error {
		items = append(items, *new(T))
		return row.Scan(fields(&items[len(items)-1])...)
	}, query, args)
	return items, err
}

// One returns the first row as a T, or fault.ErrNotFound.
func One[T any](ctx context.Context, q Querier, fields func(*T) []any, query string, args ...any) (T, error) {
	return First(All(ctx, q, fields, query, args...))
}

// First narrows a query's result to its first item, or fault.ErrNotFound.
func First[T any](items []T, err error) (T, error) {
	if err == nil && len(items) == 0 {
		err = fault.ErrNotFound
	}
	if err != nil {
		return *new(T), err
	}
	return items[0], nil
}

// Values is All for one column.
func Values[T any](ctx context.Context, q Querier, query string, args ...any) ([]T, error) {
	return All(ctx, q, func(value *T) []any { return []any{value} }, query, args...)
}

// Value is One for one column.
func Value[T any](ctx context.Context, q Querier, query string, args ...any) (T, error) {
	return First(Values[T](ctx, q, query, args...))
}

// Keys returns one field of each item, for In.
func Keys[T, K any](items []T, key func(T) K) []K {
	keys := make([]K, len(items))
	for i, item := range items {
		keys[i] = key(item)
	}
	return keys
}

// ByKey indexes items by one field. The pointers lead into the slice.
func ByKey[T any, K comparable](items []T, key func(T) K) map[K]*T {
	index := make(map[K]*T, len(items))
	for i, item := range items {
		index[key(item)] = &items[i]
	}
	return index
}
