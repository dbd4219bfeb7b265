package search

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"flashmall/internal/db"
	"flashmall/internal/money"
)

type searchReply struct {
	Hits struct {
		Total struct{ Value int }
		Hits  []struct {
			Source struct{ Document Document } `json:"_source"`
		}
	}
	Aggregations map[string]struct {
		Labels struct {
			Buckets []struct {
				Key   string
				Count int `json:"doc_count"`
			}
		}
		Prices struct{ Min, Max float64 }
	}
}

func (s *server) find(ctx context.Context, p *plan) (found, error) {
	if p.nothing {
		return found{}, nil
	}
	if !s.breaker.TryAcquirePermit() {
		return found{}, ErrUnavailable
	}
	ctx, cancel := context.WithTimeout(ctx, findTimeout)
	defer cancel()
	var reply searchReply
	route, body := "POST /"+s.alias+"/_search?allow_partial_search_results=false", request(p)
	err := s.call(ctx, route, body, &reply)
	// A rebuild may have removed the index under a search that had already resolved the alias.
	if r, ok := errors.AsType[*refusal](err); ok && (r.status == http.StatusNotFound || r.status >= http.StatusInternalServerError) {
		err = s.call(ctx, route, body, &reply)
	}
	switch {
	// One query that the server will not take is no outage.
	case refused(err, http.StatusBadRequest):
		s.breaker.RecordSuccess()
		return found{}, err
	case errors.Is(err, errLost):
		s.breaker.RecordSuccess()
		return found{}, ErrUnavailable
	case err != nil:
		s.breaker.RecordFailure()
		return found{}, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	s.breaker.RecordSuccess()

	prices := reply.Aggregations["all"].Prices
	f := found{total: reply.Hits.Total.Value, minPrice: money.Amount(prices.Min), maxPrice: money.Amount(prices.Max)}
	for _, hit := range reply.Hits.Hits {
		hit.Source.Document.Listed = true
		f.page = append(f.page, hit.Source.Document)
	}
	for _, facet := range reply.Aggregations {
		for _, bucket := range facet.Labels.Buckets {
			f.counts = append(f.counts, Count{Value: bucket.Key, Count: bucket.Count})
		}
	}
	return f, nil
}

func request(p *plan) object {
	must := []object{{"term": object{"listed": true}}, {"range": object{"price": object{"gte": p.MinPrice, "lte": p.MaxPrice}}}}
	if p.InStock {
		must = append(must, object{"term": object{"in_stock": true}})
	}
	for _, terms := range p.clauses() {
		must = append(must, object{"terms": object{"terms": terms}})
	}
	should := []object{}
	for term, weight := range p.weights {
		should = append(should, object{"constant_score": object{"filter": object{"term": object{"terms": term}}, "boost": weight}})
	}

	order := []object{{"sold": "desc"}, {"sku": "asc"}}
	if first, ok := map[Sort]object{ByRelevance: {"_score": "desc"}, Cheapest: {"price": "asc"}, Dearest: {"price": "desc"}}[p.Sort]; ok {
		order = append([]object{first}, order...)
	}

	facets := object{"all": object{"filter": labelFilters(p, ""), "aggs": object{"prices": object{"stats": object{"field": "price"}}}}}
	for i, f := range p.facets {
		labels := object{"field": "labels", "size": f.size, "include": startingWith(f)}
		if later := p.facets[i+1:]; f.prefix == specDimensions && len(later) > 0 {
			labels["exclude"] = strings.Join(db.Keys(later, startingWith), "|")
		}
		facets[strconv.Itoa(i)] = object{"filter": labelFilters(p, f.prefix), "aggs": object{"labels": object{"terms": labels}}}
	}
	return object{
		"query": object{"bool": object{"filter": must, "should": should}}, "post_filter": labelFilters(p, ""), "aggs": facets,
		"sort": order, "from": p.Offset, "size": p.Limit, "track_total_hits": true, "_source": []string{"document"},
	}
}

// labelFilters are the plan's filters, but for that on one dimension.
func labelFilters(p *plan, except string) object {
	filters := []object{}
	for _, f := range p.filters {
		if f.dimension != except {
			filters = append(filters, object{"terms": object{"labels": f.labels}})
		}
	}
	return object{"bool": object{"filter": filters}}
}

// Lucene's regular expressions have more operators than Go's.
var punctuation = regexp.MustCompile(`[[:punct:]]`)

func startingWith(f facet) string { return punctuation.ReplaceAllString(f.prefix, `\$0`) + ".*" }
