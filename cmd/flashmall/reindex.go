package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"

	"flashmall/internal/node"
	"flashmall/internal/search"
)

type reindexCommand struct {
	node.Store
	Search search.Settings `embed:""`
}

func (c *reindexCommand) Run(ctx context.Context) error {
	began := time.Now()
	var bar *progressbar.ProgressBar
	var last search.Progress
	err := c.Reindex(ctx, c.Search, func(p search.Progress) {
		if last = p; p.Total == 0 {
			return
		}
		if bar == nil {
			bar = progressbar.NewOptions(p.Total, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription("Indexing"),
				progressbar.OptionShowCount(), progressbar.OptionThrottle(100*time.Millisecond))
		}
		_ = bar.Set(p.Done) // The work goes on without its picture.
	})
	if bar != nil {
		fmt.Fprintln(os.Stderr)
	}
	if errors.Is(err, search.ErrNoBuilder) {
		return fmt.Errorf("%w: each will rebuild when it starts, or give --search to rebuild from here", err)
	}
	if err == nil {
		_, err = fmt.Printf("Indexed %d SKUs in %.1f s.\n", last.Total, time.Since(began).Seconds())
	}
	return err
}
