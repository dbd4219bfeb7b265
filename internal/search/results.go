package search

import (
	"cmp"
	"slices"
	"strings"

	"flashmall/internal/db"
	"flashmall/internal/money"
)

// Results are one page of matches, and what all the matches have in common.
type Results struct {
	Items  []Hit  `json:"items"`
	Total  int    `json:"total"`
	Facets Facets `json:"facets"`
	// Next is the Offset of the following page, or zero.
	Next int `json:"-"`
}

// Hit is a SKU that matches.
type Hit struct {
	Document
	Highlight []Span `json:"highlight" doc:"The name in pieces, with the keywords marked."`
}

// Facets are the filters that would narrow the results. A brand, a category or
// a spec is counted as if it had no filter itself.
type Facets struct {
	Brands     []Count      `json:"brands"`
	Categories []Count      `json:"categories"`
	Specs      []SpecCounts `json:"specs" doc:"Specs and options alike."`
	MinPrice   money.Amount `json:"min_price"`
	MaxPrice   money.Amount `json:"max_price"`
}

// Count is how many SKUs have a value.
type Count struct {
	Value string `json:"value"`
	Count int    `json:"count"`
}

// SpecCounts are the values of one spec, the commonest first.
type SpecCounts struct {
	Name   string  `json:"name"`
	Values []Count `json:"values"`
}

// found is an engine's answer to a plan.
type found struct {
	total              int
	page               []Document
	minPrice, maxPrice money.Amount
	// counts are those of the labels in all the plan's facets.
	counts []Count
}

func commonestFirst(a, b Count) int {
	if a.Count != b.Count {
		return b.Count - a.Count
	}
	return strings.Compare(a.Value, b.Value)
}

func (p *plan) results(f found) Results {
	r := Results{
		Total:  f.total,
		Items:  db.Keys(f.page, func(d Document) Hit { return Hit{Document: d, Highlight: highlight(d.Name, p.keywords)} }),
		Facets: Facets{Brands: []Count{}, Categories: []Count{}, Specs: []SpecCounts{}, MinPrice: f.minPrice, MaxPrice: f.maxPrice},
	}
	if next := p.Offset + p.Limit; next < min(f.total, Window) {
		r.Next = next
	}
	slices.SortFunc(f.counts, commonestFirst)
	specs, reach := map[string][]Count{}, map[string]int{}
	for _, c := range f.counts {
		dimension := dimensionOf(c.Value)
		switch c.Value = c.Value[len(dimension):]; {
		case dimension == brandDimension:
			r.Facets.Brands = append(r.Facets.Brands, c)
		case dimension == categoryDimension:
			r.Facets.Categories = append(r.Facets.Categories, c)
		case len(specs[dimension]) < maxValues:
			specs[dimension] = append(specs[dimension], c)
			reach[dimension] += c.Count
		}
	}

	// The specs that are filtered on come first, and then those that most matches have.
	var dimensions []string
	for dimension := range specs {
		dimensions = append(dimensions, dimension)
	}
	slices.SortFunc(dimensions, func(a, b string) int {
		return cmp.Or(p.filterOn(b)-p.filterOn(a), reach[b]-reach[a], strings.Compare(a, b))
	})
	for _, dimension := range dimensions[:min(len(dimensions), maxFilters)] {
		r.Facets.Specs = append(r.Facets.Specs, SpecCounts{Name: dimension[len(specDimensions) : len(dimension)-1], Values: specs[dimension]})
	}
	return r
}
