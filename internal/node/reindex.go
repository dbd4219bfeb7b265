package node

import (
	"context"
	"errors"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/search"
	"flashmall/internal/shop"
)

// Reindex rebuilds a shop's search indexes. Running nodes do the work, and
// answer from the old index meanwhile. With none running, this process does it.
func (s Store) Reindex(ctx context.Context, settings search.Settings, show func(search.Progress)) (err error) {
	// Opening it to write would create a shop that is not there.
	existing, err := s.Inspect(ctx)
	if err != nil {
		return err
	}
	if err := existing.Close(); err != nil {
		return err
	}
	var stores shop.Stores
	wait := 5 * time.Second
	if s.Database == "" {
		// Whoever holds the folder is a server, and is worth waiting for.
		wait = time.Minute
		if unlock, err := lockFolder(s.folder()); err == nil {
			defer func() { _ = unlock() }() // The lock ends with the process anyway.
			stores.Folder = s.folder()
		}
	}
	if stores.DB, err = db.Open(ctx, s.options()); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stores.DB.Close()) }()
	service, err := shop.OpenSearch(ctx, settings, stores)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, service.Close()) }()

	if stores.Folder == "" {
		err := service.RebuildOnNodes(ctx, wait, show)
		if !errors.Is(err, search.ErrNoBuilder) || settings == (search.Settings{}) {
			return err
		}
	}
	return service.RebuildHere(ctx, show)
}
