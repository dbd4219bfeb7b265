package search

import (
	"cmp"
	"slices"
	"strings"

	"flashmall/internal/fault"
	"flashmall/internal/money"
)

// Window is how deep into the results a page may reach.
const Window = 10_000

const (
	maxLimit    = 1000
	maxKeywords = 100
	maxValues   = 20
	maxFilters  = 12
)

// Sort is an order of results. Ties go to the better seller, and then to the older SKU.
type Sort string

// The orders.
const (
	ByRelevance Sort = "relevance"
	Cheapest    Sort = "price_asc"
	Dearest     Sort = "price_desc"
	BySales     Sort = "sales"
)

// Query asks for a page of SKUs. With only a Limit, it asks for them all.
type Query struct {
	Keywords string
	// A SKU must have one of the Brands, be in or under one of the Categories,
	// and have one of the Specs, written "name:value", of each name.
	Brands, Categories, Specs []string
	// A MaxPrice of zero sets no bound.
	MinPrice, MaxPrice money.Amount
	InStock            bool
	Sort               Sort
	Offset, Limit      int
}

// A label is a dimension followed by a value. No name or value holds a tab.
const (
	brandDimension    = "brand\t"
	categoryDimension = "category\t"
	specDimensions    = "spec\t"
)

// specDimension widens any colon in the name, since a filter's first colon ends it.
func specDimension(name string) string {
	return specDimensions + strings.ReplaceAll(name, ":", "：") + "\t"
}

func dimensionOf(label string) string { return label[:strings.LastIndexByte(label, '\t')+1] }

// labels are what the document is filtered and counted by, each once.
func (d *Document) labels() []string {
	labels := make([]string, 0, 1+len(d.Categories)+len(d.Specs)+len(d.Options))
	if d.Brand != "" {
		labels = append(labels, brandDimension+d.Brand)
	}
	for _, category := range d.Categories {
		labels = append(labels, categoryDimension+category)
	}
	for _, attributes := range []map[string]string{d.Specs, d.Options} {
		for name, value := range attributes {
			labels = append(labels, specDimension(name)+value)
		}
	}
	slices.Sort(labels)
	return slices.Compact(labels)
}

// plan is a query as the engines take it.
type plan struct {
	Query
	keywords []atom
	// A match has a term from each list in required and in phrases. Phrases keep
	// 手机 from finding 机械手表, and are dropped when they leave nothing.
	required, phrases [][]string
	// A match scores the weight of each of these terms that it has.
	weights map[string]int
	// nothing means that the keywords hold no word.
	nothing bool
	filters []filter
	facets  []facet
}

// filter passes the documents that have one of its labels.
type filter struct {
	dimension string
	labels    []string
}

// facet asks for the commonest labels that start with prefix, and with no later
// facet's. A dimension is counted without its own filter, to show the alternatives.
type facet struct {
	prefix string
	size   int
}

func (q Query) plan() (*plan, error) {
	q.Sort, q.MaxPrice = cmp.Or(q.Sort, ByRelevance), cmp.Or(q.MaxPrice, money.MaxPrice)
	q.Keywords = strings.Join(strings.Fields(q.Keywords), " ")
	err := cmp.Or(
		fault.OptionalText("q", q.Keywords, maxKeywords),
		fault.Range("limit", q.Limit, 1, maxLimit),
		fault.Range("cursor", q.Offset, 0, Window-1),
		fault.Range("min_price", q.MinPrice, 0, money.MaxPrice),
		fault.Range("max_price", q.MaxPrice, 0, money.MaxPrice),
	)
	if !slices.Contains([]Sort{ByRelevance, Cheapest, Dearest, BySales}, q.Sort) {
		err = fault.Invalid("sort", "must be %s, %s, %s or %s", ByRelevance, Cheapest, Dearest, BySales)
	}
	if err != nil {
		return nil, err
	}
	q.Limit = min(q.Limit, Window-q.Offset)
	p := &plan{Query: q, facets: []facet{{brandDimension, 30}, {categoryDimension, 50}, {specDimensions, 200}}}
	p.addKeywords()
	return p, p.addFilters()
}

func (p *plan) addKeywords() {
	const nameWeight, pairWeight, wholeWeight = 2, 3, 8
	atoms := split(p.Keywords)
	atoms = atoms[:min(len(atoms), maxKeywords)]
	p.keywords, p.nothing, p.weights = atoms, len(atoms) == 0 && p.Keywords != "", map[string]int{}
	var phrase []string
	word := 0
	for i, a := range atoms {
		p.required = append(p.required, []string{inName(a), elsewhere(a)})
		p.weights[inName(a)] = nameWeight
		joined := false
		if i+1 < len(atoms) {
			next := atoms[i+1]
			p.weights[pair(a, next)] = pairWeight
			switch joined = next.touches(a); {
			case joined && a.kind == single && next.kind == single:
				phrase = append(phrase, pair(a, next))
				continue
			case joined && a.kind != single && next.kind != single:
				// "p60" is one word, though "P 60" has it too.
				p.required = append(p.required, []string{pair(a, next)})
			}
		}
		if phrase != nil {
			p.phrases, phrase = append(p.phrases, phrase), nil
		}
		if !joined {
			p.weights[whole(atoms[word:i+1])], p.weights[whole(atoms)], word = wholeWeight, wholeWeight, i+1
		}
	}
	if p.Sort != ByRelevance {
		p.weights = nil
	}
}

func (p *plan) addFilters() error {
	var err error
	for _, brand := range p.Brands {
		err = cmp.Or(err, p.addFilter("brand", brandDimension, brand))
	}
	for _, category := range p.Categories {
		err = cmp.Or(err, p.addFilter("category", categoryDimension, category))
	}
	for _, spec := range p.Specs {
		name, value, _ := strings.Cut(spec, ":")
		if fault.Text("spec", name, 50) != nil || value == "" {
			return fault.Invalid("spec", "must be a name, a colon and a value")
		}
		err = cmp.Or(err, p.addFilter("spec", specDimension(name), value))
	}
	return err
}

func (p *plan) addFilter(field, dimension, value string) error {
	if err := fault.OptionalText(field, value, 200); err != nil || value == "" {
		return err
	}
	at := p.filterOn(dimension)
	if at < 0 {
		if len(p.filters) == maxFilters {
			return fault.Invalid(field, "makes more than %d filters", maxFilters)
		}
		at, p.filters = len(p.filters), append(p.filters, filter{dimension: dimension})
		if strings.HasPrefix(dimension, specDimensions) {
			p.facets = append(p.facets, facet{dimension, maxValues})
		}
	}
	if len(p.filters[at].labels) == maxValues {
		return fault.Invalid(field, "must have at most %d values", maxValues)
	}
	p.filters[at].labels = append(p.filters[at].labels, dimension+value)
	return nil
}

// filterOn returns the place of a dimension's filter, or -1.
func (p *plan) filterOn(dimension string) int {
	return slices.IndexFunc(p.filters, func(f filter) bool { return f.dimension == dimension })
}

// clauses are the lists from each of which a match has a term.
func (p *plan) clauses() [][]string { return slices.Concat(p.phrases, p.required) }
