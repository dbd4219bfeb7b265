package node

import (
	"context"
	"time"

	"flashmall/internal/demo"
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
	return site, jobs, err
}
