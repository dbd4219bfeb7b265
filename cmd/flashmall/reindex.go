package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"flashmall/internal/node"
	"flashmall/internal/search"
)

type reindexCommand struct {
	node.Store
	Search search.Settings `embed:""`
}

func (c *reindexCommand) Run(ctx context.Context) error {
	began := time.Now()
	bar := progress{label: "Indexing"}
	var last search.Progress
	err := c.Reindex(ctx, c.Search, func(p search.Progress) {
		last = p
		bar.show(p.Done, p.Total)
	})
	bar.end()
	if errors.Is(err, search.ErrNoBuilder) {
		return fmt.Errorf("%w: each will rebuild when it starts, or give --search to rebuild from here", err)
	}
	if err == nil {
		_, err = fmt.Printf("Indexed %d SKUs in %.1f s.\n", last.Total, time.Since(began).Seconds())
	}
	return err
}
