package node

import (
	"context"
	"errors"
	"fmt"
	"time"

	"flashmall/internal/blob"
	"flashmall/internal/demo"
	"flashmall/internal/fault"
	"flashmall/internal/web/storefront"
	"flashmall/internal/worker"
)

// openSite returns the storefront, and the jobs that it needs. A demo shop is stocked first.
func (n *Node) openSite(ctx context.Context) (*storefront.Site, []worker.Job, error) {
	var samples storefront.Samples
	var jobs []worker.Job
	if n.Shop.Settings.Demo {
		keeper := demo.NewKeeper(n.Shop, storefront.SamplePath)
		if err := keeper.Stock(ctx); err != nil {
			return nil, nil, err
		}
		samples = storefront.Samples{Emails: demo.Emails(), Password: demo.Password, Pictures: demo.Pictures()}
		jobs = append(jobs, worker.Job{Name: "stock the demo shop", Every: time.Second, Step: worker.Whole(keeper.Stock)})
	}
	site, err := storefront.New(n.Shop, samples)
	if err != nil || n.Shop.Settings.Pages.Publish == "" {
		return site, jobs, err
	}
	publish, err := n.publishing(ctx, site)
	if err != nil {
		return nil, nil, fmt.Errorf("--publish: %w", err)
	}
	return site, append(jobs, publish), nil
}

// publishing takes its first step now, so that no page is served before its assets are out.
func (n *Node) publishing(ctx context.Context, site *storefront.Site) (worker.Job, error) {
	store, err := blob.Open(n.Shop.Settings.Pages.Publish, n.Shop.Settings.S3)
	if err != nil {
		return worker.Job{}, err
	}
	job := worker.Job{Name: "publish pages", Every: 100 * time.Millisecond, Step: site.Publisher(store).Step}
	// A bucket that is down must not keep the shop down. The job reports it, and tries again.
	if _, err := job.Step(ctx); !errors.Is(err, fault.ErrBusy) {
		return job, err
	}
	return job, nil
}
