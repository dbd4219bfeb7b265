package blob

import (
	"context"

	"flashmall/internal/db"
)

// Table keeps files in the database.
type Table struct{ DB *db.DB }

// Put implements Store.
func (t Table) Put(ctx context.Context, name string, content []byte, _ string) error {
	if err := checkFile(name, content); err != nil {
		return err
	}
	return t.DB.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		return tx.Upsert(ctx, "blobs (name, content)", "content = excluded.content", name, content)
	})
}

// Get implements Store.
func (t Table) Get(ctx context.Context, name string) ([]byte, error) {
	return db.Value[[]byte](ctx, t.DB, `SELECT content FROM blobs WHERE name = ?`, name)
}

// Delete implements Store.
func (t Table) Delete(ctx context.Context, name string) error {
	return t.DB.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		return tx.Exec(ctx, `DELETE FROM blobs WHERE name = ?`, name)
	})
}
