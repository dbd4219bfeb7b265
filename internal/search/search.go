// Package search finds SKUs by keywords and filters, in Bleve or on an
// Elasticsearch or OpenSearch server.
//
// This package splits the words and plans each query, so both engines give the
// same results in the same order. An index is only a copy: it is filled from
// SQL, follows a feed of changes in SQL, and can be lost at any time.
package search

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/money"
)

// findTimeout bounds the wait for an engine.
const findTimeout = 2 * time.Second

// ErrUnavailable refuses a search while there is no index to answer it.
var ErrUnavailable = fault.ErrBusy.Saying("search is not available; try again shortly")

// Settings choose the engine. Each field is a flag.
type Settings struct {
	URL    string `name:"search" group:"Search" placeholder:"URL" help:"Search on Elasticsearch or OpenSearch: http://USER:PASS@HOST:9200. By default, each node has an index of its own."`
	Folder string `name:"search-folder" group:"Search" placeholder:"DIR" help:"Where a node keeps its own index. By default, in the data folder, or without one in a temporary folder."`
}

// Document is one SKU, with all that a page of results shows.
type Document struct {
	SKU        id.SKU            `json:"sku_id"`
	Product    id.Product        `json:"product_id"`
	Title      string            `json:"title" doc:"The product's."`
	Name       string            `json:"name" doc:"The title, and then the SKU's option values."`
	Price      money.Amount      `json:"price"`
	Picture    string            `json:"picture,omitempty"`
	Brand      string            `json:"brand,omitempty"`
	Categories []string          `json:"category_path,omitempty" doc:"From the top category down to the product's."`
	Specs      map[string]string `json:"specs,omitempty"`
	Options    map[string]string `json:"options,omitempty"`
	InStock    bool              `json:"in_stock" doc:"There are units to be had at this price."`
	UnitsSold  int               `json:"units_sold"`
	// A delisted SKU keeps its document, so that a late write cannot bring it back.
	Listed bool `json:"-"`
}

// Source reads the catalog from SQL.
type Source interface {
	Count(ctx context.Context) (int, error)
	// After lists up to limit SKUs in id order.
	After(ctx context.Context, sku id.SKU, limit int) ([]id.SKU, error)
	Of(ctx context.Context, products []id.Product) ([]id.SKU, error)
	Read(ctx context.Context, skus []id.SKU) ([]Document, error)
}

// engine keeps indexes, and searches the one that was last published.
type engine interface {
	// open returns a generation's index, which it creates if need be.
	open(ctx context.Context, generation int64) (index, error)
	find(ctx context.Context, p *plan) (found, error)
	close() error
}

// index is one generation of documents. One goroutine at a time writes to it.
type index interface {
	// position is how far it has followed the feed, or unfilled. head is the feed's end.
	position(ctx context.Context, head int64) (int64, error)
	// put stores documents that were read after the feed had reached head.
	put(ctx context.Context, documents []Document, head int64) error
	// reach shows what was put, and records the position.
	reach(ctx context.Context, position int64) error
	// publish makes it the one that is searched, and removes all others.
	publish(ctx context.Context) error
	close() error
}

// unfilled is the position of an index that has yet to take in the whole catalog.
const unfilled = -1

// Service searches, and keeps an index current for as long as Follow and Build are called.
type Service struct {
	db     *db.DB
	source Source
	engine engine
	shared bool
	// self names this node in reports of progress.
	self int64

	// seen is the state that Follow last read, and first the generation that it first read.
	seen  atomic.Pointer[state]
	first int64
	// awake is false until an index is worth its upkeep.
	awake atomic.Bool
	ready chan struct{}

	following sync.Mutex
	live      atomic.Pointer[generation]

	building sync.Mutex
	build    *build
	retryAt  time.Time
}

// generation is an index with the number that it was opened under.
type generation struct {
	index
	number int64
}

// Open touches neither the disk nor the search server.
func Open(ctx context.Context, settings Settings, database *db.DB, source Source) (*Service, error) {
	s := &Service{db: database, source: source, shared: settings.URL != "", self: rand.Int64(), ready: make(chan struct{})}
	if !s.shared {
		s.engine = newBleveEngine(settings.Folder)
		return s, nil
	}
	s.awake.Store(true)
	var err error
	s.engine, err = openServer(ctx, settings.URL, database)
	return s, err
}

// Shared reports whether all nodes use one index, on a server.
func (s *Service) Shared() bool { return s.shared }

// Close releases the indexes. No call may be in flight.
func (s *Service) Close() error {
	s.abandon()
	return s.engine.close()
}

// Find returns one page of the listed SKUs that match.
func (s *Service) Find(ctx context.Context, q Query) (Results, error) {
	p, err := q.plan()
	if err != nil {
		return Results{}, err
	}
	if err := s.await(ctx); err != nil {
		return Results{}, err
	}
	f, err := s.engine.find(ctx, p)
	if err == nil && f.total == 0 && len(p.phrases) > 0 {
		f, err = s.loosen(ctx, p, f)
	}
	if err != nil {
		return Results{}, err
	}
	return p.results(f), nil
}

// loosen tries a plan that found nothing without its phrases, unless its filters
// were the cause: a filter must not bring in what the keywords alone leave out.
func (s *Service) loosen(ctx context.Context, p *plan, none found) (found, error) {
	unfiltered, err := s.engine.find(ctx, &plan{Query: Query{MaxPrice: money.MaxPrice, Limit: 1}, required: p.required, phrases: p.phrases})
	if err != nil || unfiltered.total > 0 {
		return none, err
	}
	p.phrases = nil
	return s.engine.find(ctx, p)
}

// await gives a node's own index a moment to load.
func (s *Service) await(ctx context.Context) error {
	const patience = 4 * time.Second
	if s.shared || s.live.Load() != nil {
		return nil
	}
	s.awake.Store(true)
	select {
	case <-s.ready:
		return nil
	case <-time.After(patience):
	case <-ctx.Done():
	}
	return ErrUnavailable
}
