package search

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
	"sync"

	"flashmall/internal/id"
	"flashmall/internal/money"
)

// columns hold in memory what results are filtered, counted and sorted by, so
// that a query passes over its matches once and reads nothing from the index.
type columns struct {
	slots     map[id.SKU]int32
	rows      []row
	documents []Document

	labelNumbers map[string]uint32
	labels       []string
	// dimensions holds, for each label, the number of its dimension, from 1.
	dimensions       []uint32
	dimensionNumbers map[string]uint32

	// tallies are spare *[]tally, all zero.
	tallies sync.Pool
}

// row is the part of a document that every query reads.
type row struct {
	sku             id.SKU
	sold            int
	labels          []uint32
	price           int32
	listed, inStock bool
}

// tally is what one query knows of one label.
type tally struct {
	count int32
	// passes has a bit for the filter that names the label.
	passes uint16
}

func newColumns() *columns {
	return &columns{slots: map[id.SKU]int32{}, labelNumbers: map[string]uint32{}, dimensionNumbers: map[string]uint32{}}
}

func (c *columns) set(d Document, labels []string) {
	slot, known := c.slots[d.SKU]
	if !known {
		slot = int32(len(c.rows))
		c.slots[d.SKU], c.rows, c.documents = slot, append(c.rows, row{}), append(c.documents, Document{})
	}
	numbers := slices.Grow(c.rows[slot].labels[:0], len(labels))
	for _, label := range labels {
		numbers = append(numbers, c.number(label))
	}
	c.documents[slot] = d
	c.rows[slot] = row{sku: d.SKU, sold: d.UnitsSold, labels: numbers, price: int32(d.Price), listed: d.Listed, inStock: d.InStock}
}

func (c *columns) number(label string) uint32 {
	number, known := c.labelNumbers[label]
	if known {
		return number
	}
	number = uint32(len(c.labels))
	dimension := cmp.Or(c.dimensionNumbers[dimensionOf(label)], uint32(len(c.dimensionNumbers)+1))
	c.dimensionNumbers[dimensionOf(label)] = dimension
	c.labelNumbers[label], c.labels, c.dimensions = number, append(c.labels, label), append(c.dimensions, dimension)
	return number
}

// rank places a match: the lowest key first.
type rank struct {
	key, slot int32
	sold      int
	sku       id.SKU
}

func (a rank) compare(b rank) int {
	if a.key != b.key {
		return cmp.Compare(a.key, b.key)
	}
	if a.sold != b.sold {
		return cmp.Compare(b.sold, a.sold)
	}
	return cmp.Compare(a.sku, b.sku)
}

// collector filters, counts and ranks the rows that one query's keywords match.
type collector struct {
	*columns
	plan    *plan
	tallies *[]tally
	// all has a bit for each filter, and filtered has that filter's dimension.
	all      uint16
	filtered [maxFilters]uint32
	// A rank's key is the price times byPrice, less the score.
	byPrice int32

	total              int
	minPrice, maxPrice int32
	best               best[rank]
}

func (c *columns) collect(p *plan) *collector {
	k := &collector{
		columns: c, plan: p, minPrice: int32(money.MaxPrice),
		byPrice: map[Sort]int32{Cheapest: 1, Dearest: -1}[p.Sort], best: best[rank]{keep: p.Offset + p.Limit, compare: rank.compare},
	}
	if k.tallies, _ = c.tallies.Get().(*[]tally); k.tallies == nil || len(*k.tallies) < len(c.labels) {
		k.tallies = new(make([]tally, len(c.labels)+len(c.labels)/8))
	}
	for i, f := range p.filters {
		k.all |= 1 << i
		k.filtered[i] = c.dimensionNumbers[f.dimension]
		for _, label := range f.labels {
			if number, known := c.labelNumbers[label]; known {
				(*k.tallies)[number].passes = 1 << i
			}
		}
	}
	return k
}

func (k *collector) add(slot, score int32) {
	r, p, tallies := &k.rows[slot], k.plan, *k.tallies
	if price := money.Amount(r.price); !r.listed || p.InStock && !r.inStock || price < p.MinPrice || price > p.MaxPrice {
		return
	}
	if failed := k.all; failed != 0 {
		for _, label := range r.labels {
			failed &^= tallies[label].passes
		}
		if failed != 0 {
			k.countAlternatives(r, failed)
			return
		}
	}
	for _, label := range r.labels {
		tallies[label].count++
	}
	k.total, k.minPrice, k.maxPrice = k.total+1, min(k.minPrice, r.price), max(k.maxPrice, r.price)
	// Most matches are worse than the page's last, and are turned away here without a call.
	if ranked := (rank{key: r.price*k.byPrice - score, slot: slot, sold: r.sold, sku: r.sku}); !k.best.full || ranked.compare(k.best.last) < 0 {
		k.best.offer(ranked)
	}
}

// countAlternatives counts a row that fails just one filter, in that filter's dimension.
func (k *collector) countAlternatives(r *row, failed uint16) {
	if failed&(failed-1) != 0 {
		return
	}
	dimension := k.filtered[bits.TrailingZeros16(failed)]
	for _, label := range r.labels {
		if k.dimensions[label] == dimension {
			(*k.tallies)[label].count++
		}
	}
}

// finish ends the collector's use.
func (k *collector) finish() found {
	f := found{total: k.total, minPrice: money.Amount(min(k.minPrice, k.maxPrice)), maxPrice: money.Amount(k.maxPrice)}
	ranks := k.best.settle()
	for _, r := range ranks[min(k.plan.Offset, len(ranks)):] {
		f.page = append(f.page, k.documents[r.slot])
	}

	facets := make([]best[Count], len(k.plan.facets))
	for i, facet := range k.plan.facets {
		facets[i] = best[Count]{keep: facet.size, compare: commonestFirst}
	}
	for number, t := range (*k.tallies)[:len(k.labels)] {
		for i := len(facets) - 1; t.count > 0 && i >= 0; i-- {
			if strings.HasPrefix(k.labels[number], k.plan.facets[i].prefix) {
				facets[i].offer(Count{Value: k.labels[number], Count: int(t.count)})
				break
			}
		}
	}
	for i := range facets {
		f.counts = append(f.counts, facets[i].settle()...)
	}
	clear(*k.tallies)
	k.columns.tallies.Put(k.tallies)
	return f
}

// best keeps the least few of many items.
type best[T any] struct {
	keep    int
	compare func(a, b T) int
	items   []T
	// Once full, nothing after last can be among them.
	full bool
	last T
}

func (b *best[T]) offer(item T) {
	if b.full && b.compare(item, b.last) >= 0 {
		return
	}
	if b.items = append(b.items, item); len(b.items) >= 2*b.keep {
		b.settle()
	}
}

// settle returns them in order.
func (b *best[T]) settle() []T {
	slices.SortFunc(b.items, b.compare)
	if len(b.items) >= b.keep {
		b.items, b.full, b.last = b.items[:b.keep], true, b.items[b.keep-1]
	}
	return b.items
}
