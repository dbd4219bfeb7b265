package storefront

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/valyala/fasthttp"

	"flashmall/internal/blob"
	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/sale"
	"flashmall/internal/web/static"
)

const (
	// manifestName lists the published pages, so that those which go while the node is down are removed too.
	manifestName = "pages.txt"
	// pagesPerStep keeps a change from waiting long behind a backlog.
	pagesPerStep = 8
)

// Publisher writes out the assets, the portal, the first page of each sale on it,
// and those sales' offers. It writes only what differs, so several may share a store.
type Publisher struct {
	site  *Site
	store blob.Store

	newsMu sync.Mutex
	news   news

	mu        sync.Mutex
	hasAssets bool
	// planUntil is when time may change the portal.
	planUntil time.Time
	// listed are the paths in the manifest; nil until it has been read.
	listed map[string]bool
	// The paths that are left to do, with no language. Urgent ones are out of date in the store.
	urgent, backlog map[string]bool
}

// news is what has changed since the last plan.
type news struct {
	any, all bool
	skus     map[id.SKU]bool
}

// Publisher returns a publisher to store, which has written nothing yet.
func (s *Site) Publisher(store blob.Store) *Publisher {
	p := &Publisher{site: s, store: store, urgent: map[string]bool{}, backlog: map[string]bool{}}
	p.hear(nil, true)
	s.shop.Catalog.OnItemsChanged(p.hear)
	s.shop.OnProfileChanged(func() { p.hear(nil, true) })
	s.shop.Catalog.OnProductsChanged(func(_ []id.Product, all bool) { p.hear(nil, all) })
	return p
}

func (p *Publisher) hear(skus []id.SKU, all bool) {
	const maxSKUs = 100_000
	p.newsMu.Lock()
	defer p.newsMu.Unlock()
	p.news.any = true
	if p.news.all = p.news.all || all || len(p.news.skus) > maxSKUs; p.news.all {
		return
	}
	if p.news.skus == nil {
		p.news.skus = map[id.SKU]bool{}
	}
	for _, sku := range skus {
		p.news.skus[sku] = true
	}
}

func (p *Publisher) takeNews() (taken news) {
	p.newsMu.Lock()
	defer p.newsMu.Unlock()
	taken, p.news = p.news, news{}
	return taken
}

// Step brings some files up to date, and reports whether more are waiting. Call it a few times a second.
func (p *Publisher) Step(ctx context.Context) (bool, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.putAssets(ctx); err != nil {
		return false, err
	}
	if heard := p.takeNews(); heard.any || !p.site.shop.Now().Before(p.planUntil) {
		if err := p.plan(ctx, heard); err != nil {
			p.hear(slices.Collect(maps.Keys(heard.skus)), heard.all)
			return false, err
		}
	}
	done := 0
	for _, paths := range []map[string]bool{p.urgent, p.backlog} {
		for path := range paths {
			if done++; done > pagesPerStep {
				return true, nil
			}
			if err := p.putPage(ctx, path); err != nil {
				return false, fmt.Errorf("publish %s: %w", path, err)
			}
			delete(p.urgent, path)
			delete(p.backlog, path)
		}
	}
	return false, nil
}

// putAssets leaves earlier versions' assets, which pages in browsers may still name.
func (p *Publisher) putAssets(ctx context.Context) error {
	if p.hasAssets {
		return nil
	}
	for name, f := range p.site.assets.Files {
		if err := p.put(ctx, p.site.assets.Folder[1:]+name, f.Plain, static.AssetCaching); err != nil {
			return fmt.Errorf("publish the assets: %w", err)
		}
	}
	p.hasAssets = true
	return nil
}

// plan finds the pages that there should be, queues those that may differ, and removes the others.
func (p *Publisher) plan(ctx context.Context, heard news) error {
	s := p.site
	v := s.view(s.locales[0], "/")
	tabs, err := s.today(ctx, v)
	if err != nil {
		return err
	}
	offers, err := sale.Placements(ctx, s.shop.DB, db.Keys(tabs, func(s sale.Sale) id.Sale { return s.ID }))
	if err != nil {
		return err
	}
	wanted := map[string]bool{"/": true}
	for _, tab := range tabs {
		wanted[salePath(tab.ID, 1)] = true
	}
	maps.Copy(p.urgent, wanted)
	for _, o := range offers {
		path := offerPath(o.Offer)
		wanted[path] = true
		if heard.skus[o.SKU] {
			p.urgent[path] = true
		} else if heard.all || !p.listed[path] {
			p.backlog[path] = true
		}
	}
	for _, paths := range []map[string]bool{p.urgent, p.backlog} {
		maps.DeleteFunc(paths, func(path string, _ bool) bool { return !wanted[path] })
	}
	if err := p.list(ctx, wanted); err != nil {
		return fmt.Errorf("publish %s: %w", manifestName, err)
	}
	p.planUntil = v.until
	return nil
}

// list removes the pages that are not wanted, and names those that are before any is written.
func (p *Publisher) list(ctx context.Context, wanted map[string]bool) error {
	if maps.Equal(p.listed, wanted) {
		return nil
	}
	manifest, err := p.store.Get(ctx, manifestName)
	if err != nil && !errors.Is(err, fault.ErrNotFound) {
		return err
	}
	had := maps.Collect(maps.All(p.listed))
	for path := range strings.FieldsSeq(string(manifest)) {
		had[path] = true
	}
	for path := range had {
		// The file may be somebody else's, and then names nothing of ours.
		if shape, _ := shapeOf(path); !wanted[path] && p.site.routes[shape].load != nil {
			if err := p.removePage(ctx, path); err != nil {
				return err
			}
		}
	}
	err = p.store.Put(ctx, manifestName, []byte(strings.Join(slices.Sorted(maps.Keys(wanted)), "\n")+"\n"), "no-store")
	if err == nil {
		p.listed = wanted
	}
	return err
}

func fileName(l *static.Locale, path string) string {
	if path == "/" {
		path = "/index"
	}
	return l.Code + path + ".html"
}

func (p *Publisher) putPage(ctx context.Context, path string) error {
	for _, l := range p.site.locales {
		html, _, err := p.site.renderPath(ctx, "/"+l.Code+path)
		if errors.Is(err, fault.ErrNotFound) {
			return p.removePage(ctx, path)
		}
		if err == nil {
			err = p.put(ctx, fileName(l, path), html, pageCaching)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *Publisher) removePage(ctx context.Context, path string) (err error) {
	for _, l := range p.site.locales {
		err = errors.Join(err, p.store.Delete(ctx, fileName(l, path)+".gz"), p.store.Delete(ctx, fileName(l, path)))
	}
	return err
}

// put also gives a folder a compressed copy, for nginx's gzip_static. A bucket has no use for one.
func (p *Publisher) put(ctx context.Context, name string, content []byte, caching string) error {
	if _, folder := p.store.(blob.Folder); folder {
		if err := p.putIfChanged(ctx, name+".gz", fasthttp.AppendGzipBytes(nil, content), caching); err != nil {
			return err
		}
	}
	return p.putIfChanged(ctx, name, content, caching)
}

// putIfChanged spares a write, and keeps the ETag that a web server makes of the file's age.
func (p *Publisher) putIfChanged(ctx context.Context, name string, content []byte, caching string) error {
	old, err := p.store.Get(ctx, name)
	if errors.Is(err, fault.ErrNotFound) || err == nil && !bytes.Equal(old, content) {
		return p.store.Put(ctx, name, content, caching)
	}
	return err
}
