package storefront

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"flashmall/internal/cache"
	"flashmall/internal/fault"
	"flashmall/internal/guard"
	"flashmall/internal/id"
	"flashmall/internal/web/static"
)

const (
	maxPages = 8192
	// longestLife covers what no invalidation announces, such as a sale coming within the horizon.
	longestLife = time.Minute
	retryAfter  = time.Second
)

// page is the place in memory of one path in one language.
type page struct {
	current    atomic.Pointer[rendering]
	refreshing atomic.Bool
}

// rendering is a page as it is until some moment, unless the shop changes first.
type rendering struct {
	*static.File
	until time.Time
}

// cachePages keys pages by their whole path. A change of any product or category, or a new
// offer, drops them all: a page is cheap to make once, and is made only when asked for.
func (s *Site) cachePages() {
	s.pages = cache.New(s.shop.Caches, "pages", cache.Options{Levels: cache.ProcessOnly, Size: maxPages, TTL: 24 * time.Hour}, s.loadPages)
	s.shop.Catalog.OnProductsChanged(func([]id.Product, bool) { s.pages.ForgetAll() })
	s.shop.Catalog.OnTreeChanged(s.pages.ForgetAll)
	s.shop.OnProfileChanged(s.pages.ForgetAll)
}

func (s *Site) loadPages(ctx context.Context, paths []string) (map[string]*page, error) {
	if err := s.shop.Guard.Load.Enter(guard.Browsing); err != nil {
		return nil, err
	}
	defer s.shop.Guard.Load.Leave()
	pages := map[string]*page{}
	for _, path := range paths {
		html, until, err := s.renderPath(ctx, path)
		if errors.Is(err, fault.ErrNotFound) {
			continue
		}
		if err != nil {
			s.shop.Log.ErrorContext(ctx, "a page failed", "path", path, "error", err)
			return nil, fault.ErrBusy
		}
		pages[path] = &page{}
		pages[path].current.Store(&rendering{static.NewFile(static.HTMLType, html), until})
	}
	return pages, nil
}

// page returns the page at a path that starts with its language. When time has
// outdated it, one request renews it while the others, and all of them if SQL is
// down, get the old one. That is safe: scripts work out from the clock what is live.
func (s *Site) page(ctx context.Context, path string) (*static.File, error) {
	p, err := s.pages.Get(ctx, path)
	if err != nil {
		return nil, err
	}
	old := p.current.Load()
	if s.shop.Now().Before(old.until) || !p.refreshing.CompareAndSwap(false, true) {
		return old.File, nil
	}
	defer p.refreshing.Store(false)
	ctx, cancel := context.WithTimeout(ctx, retryAfter)
	defer cancel()
	next := &rendering{old.File, s.shop.Now().Add(retryAfter)}
	switch html, until, err := s.renderPath(ctx, path); {
	case errors.Is(err, fault.ErrNotFound):
		s.pages.Forget(path)
		return nil, err
	case err != nil:
	case string(html) == string(old.Plain):
		next.until = until
	default:
		next = &rendering{static.NewFile(static.HTMLType, html), until}
	}
	p.current.Store(next)
	return next.File, nil
}

// renderPath reads SQL, and returns a page with the moment at which time may change it.
func (s *Site) renderPath(ctx context.Context, path string) ([]byte, time.Time, error) {
	v := s.view(s.cutLocale(path))
	shape, ids := shapeOf(v.path)
	page, err := s.routes[shape].load(ctx, v, ids)
	if err != nil {
		return nil, time.Time{}, err
	}
	return static.Render(page), v.until, nil
}
