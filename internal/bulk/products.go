package bulk

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"flashmall/internal/catalog"
	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/money"
	"flashmall/internal/sheet"
)

// stepRows is about how many rows of products and SKUs one transaction writes: some 10 ms of SQLite's writer.
const stepRows = 256

// ImportedSKU is a row of a products sheet.
type ImportedSKU struct {
	Row      int               `json:"row"`
	Action   Action            `json:"action" enum:"create,update,keep"`
	Title    string            `json:"title"`
	Code     string            `json:"code"`
	Price    money.Amount      `json:"price"`
	Stock    *int              `json:"stock,omitempty" doc:"Only a new SKU takes its stock from the file."`
	Options  map[string]string `json:"options,omitempty"`
	Brand    string            `json:"brand,omitempty"`
	Category string            `json:"category,omitempty"`
}

// ImportedProducts counts SKUs, which are the rows.
type ImportedProducts struct {
	Imported[ImportedSKU]
	NewProducts int `json:"new_products"`
}

// ImportProducts adds the SKUs whose codes are new, and changes the others. If any row is refused, nothing changes.
func (s *Service) ImportProducts(ctx context.Context, u Upload) (ImportedProducts, error) {
	if _, err := db.First(catalog.Merchants(ctx, s.db, cmp.Or(u.Merchant, catalog.House))); err != nil {
		return ImportedProducts{}, cmp.Or[error](absent(err), fault.Invalid("merchant_id", "names no merchant"))
	}
	plan := &productPlan{db: s.db, merchant: u.Merchant, by: u.By, known: map[id.Product]*group{}}
	_, err := s.run(ctx, u, append(slices.Concat(productColumns, optionColumns), skuID), func(t *sheet.Table) ([]step, error) {
		plan.table, plan.result.Ignored = t, t.Ignored
		for _, phase := range []func(context.Context) error{plan.matchCodes, plan.matchTitles, plan.revise} {
			if err := phase(ctx); err != nil {
				return nil, err
			}
		}
		if err := t.Err(); err != nil {
			return nil, err
		}
		return plan.steps(), nil
	})
	return plan.result, err
}

// productPlan works out what a sheet changes in the catalog.
type productPlan struct {
	db           *db.DB
	merchant, by id.Merchant
	table        *sheet.Table

	rows    []*skuRow
	known   map[id.Product]*group
	groups  []*group
	opening map[string]int
	// seen is the row of each code.
	seen   map[string]int
	result ImportedProducts
}

// matchCodes reads the rows. One whose code exists is that SKU, and belongs to its product.
func (p *productPlan) matchCodes(ctx context.Context) error {
	var rows []*skuRow
	for r := range p.table.Rows() {
		if row := readSKURow(p.table, r); row.code != "" {
			rows = append(rows, &row)
		}
	}
	p.seen = make(map[string]int, len(rows))
	for some := range slices.Chunk(rows, readChunk) {
		// A code that was made with a space at its end is exported with it.
		codes := slices.Compact(slices.Concat(db.Keys(some, func(r *skuRow) []string { return []string{r.code, r.Exact(code)} })...))
		skus, err := catalog.SKUsCoded(ctx, p.db, codes)
		if err == nil {
			err = p.load(ctx, db.Keys(skus, func(s catalog.SKU) id.Product { return s.Product }))
		}
		if err != nil {
			return err
		}
		byCode := db.ByKey(skus, func(s catalog.SKU) string { return s.Code })
		for _, r := range some {
			if r.old = cmp.Or(byCode[r.Exact(code)], byCode[r.code]); r.old != nil {
				r.code = r.old.Code
			}
			switch {
			case p.seen[r.code] != 0:
				r.Refuse(code, "repeated", "%q is also in row %d", r.code, p.seen[r.code])
				continue
			case r.old == nil:
			case p.merchant != 0 && p.known[r.old.Product].old.Merchant != p.merchant:
				r.Refuse(code, "code_taken", "%q belongs to another merchant's SKU", r.code)
				continue
			default:
				p.join(p.known[r.old.Product], r)
			}
			p.seen[r.code], p.rows = r.Number(), append(p.rows, r)
		}
	}
	return nil
}

// load gives products their groups.
func (p *productPlan) load(ctx context.Context, products []id.Product) error {
	products = slices.DeleteFunc(products, func(product id.Product) bool { return p.known[product] != nil })
	slices.Sort(products)
	for some := range slices.Chunk(slices.Compact(products), readChunk) {
		details, err := catalog.Details(ctx, p.db, some...)
		if err != nil {
			return err
		}
		for product, detail := range details {
			p.known[product] = &group{old: detail}
		}
	}
	return nil
}

func (p *productPlan) join(g *group, r *skuRow) {
	if g.first == 0 {
		p.groups = append(p.groups, g)
	}
	g.join(r)
}

func (g *group) title() string { return sheet.Plain(*cmp.Or(g.edit.Title, &g.old.Title)) }

// matchTitles gives each new SKU to the product with its title: one in the file, or else one of the merchant's, or else a new one.
func (p *productPlan) matchTitles(ctx context.Context) error {
	byTitle := map[string][]*group{}
	for _, g := range p.groups {
		byTitle[g.title()] = append(byTitle[g.title()], g)
	}
	fresh := slices.DeleteFunc(slices.Clone(p.rows), func(r *skuRow) bool { return r.old != nil })
	stored := map[string][]id.Product{}
	for _, r := range fresh {
		if name := r.product.Title; name != nil && byTitle[*name] == nil {
			stored[*name] = nil
		}
	}
	if err := p.findTitles(ctx, stored); err != nil {
		return err
	}
	for name, products := range stored {
		if byTitle[name] = db.Keys(products, func(product id.Product) *group { return p.known[product] }); len(products) == 0 {
			byTitle[name] = []*group{{edit: catalog.ProductEdit{Merchant: new(cmp.Or(p.merchant, catalog.House))}}}
			p.result.NewProducts++
		}
	}
	for _, r := range fresh {
		switch name := r.product.Title; {
		case name == nil:
			r.Refuse(title, "needed", "is needed for a new SKU; repeat it in each row of a product")
		case len(byTitle[*name]) > 1:
			r.Refuse(title, "two_products", "is that of several products; rename one, so that the new SKU has one to go to")
		default:
			p.join(byTitle[*name][0], r)
		}
	}
	return nil
}

// findTitles fills in the merchant's products that have these titles, and are not being renamed.
func (p *productPlan) findTitles(ctx context.Context, stored map[string][]id.Product) error {
	if len(stored) == 0 {
		return nil
	}
	err := catalog.EachTitle(ctx, p.db, cmp.Or(p.merchant, catalog.House), func(product id.Product, name string) {
		name = sheet.Plain(name)
		if others, wanted := stored[name]; wanted && p.known[product] == nil {
			stored[name] = append(others, product)
		}
	})
	if err != nil {
		return err
	}
	return p.load(ctx, slices.Concat(slices.Collect(maps.Values(stored))...))
}

// revise works out each row's change, and counts it.
func (p *productPlan) revise(ctx context.Context) error {
	room, err := catalog.CategoryRoom(ctx, p.db, p.by)
	if err != nil {
		return err
	}
	p.opening = map[string]int{}
	for _, r := range p.rows {
		upsert, g := r.upsert(p.table), r.group
		if g == nil {
			continue
		}
		if unlikeText(r.product.Category, g.old.Category) != nil {
			r.Check(category, room(*r.product.Category))
		}
		old := cmp.Or(r.old, &catalog.SKU{})
		shown := ImportedSKU{
			Row: r.Number(), Action: Update, Title: g.title(), Code: r.code,
			Price: *cmp.Or(upsert.Price, &old.Price), Options: *cmp.Or(upsert.Options, &old.Options),
			Brand: *cmp.Or(g.edit.Brand, &g.old.Brand), Category: *cmp.Or(g.edit.Category, &g.old.Category),
		}
		changed := upsert.SKUEdit != catalog.SKUEdit{}
		if changed {
			g.skus = append(g.skus, upsert)
		}
		if upsert.Options != nil {
			r.after, g.reoptioned = *upsert.Options, append(g.reoptioned, r)
		}
		if r.old == nil {
			p.checkNew(r)
			g.added++
			r.Check(title, catalog.CheckSKUCount(len(g.old.SKUs)+g.added))
			shown.Action, shown.Stock, p.opening[r.code] = Create, &r.units, r.units
		} else if !changed && g.changes() == (catalog.ProductEdit{}) {
			shown.Action = Keep
		}
		p.result.count(shown.Action, shown)
	}
	for _, g := range p.groups {
		g.checkOptions()
	}
	return nil
}

// checkNew refuses a new SKU that is one of its product's under another code, as 7 is 007 once a
// spreadsheet has saved it. That would open the SKU's stock a second time.
func (p *productPlan) checkNew(r *skuRow) {
	exported, _ := id.Parse[id.SKU](sheet.Plain(r.Exact(skuID)))
	number := asNumber(r.code)
	for _, sku := range r.group.old.SKUs {
		switch {
		case p.seen[sku.Code] != 0:
		case number != "" && number == asNumber(sku.Code):
			r.Refuse(code, "lost_zeros", "looks like this product's SKU %q with its zeros changed; format the column as text and enter it again, or give that SKU a row too", sku.Code)
		case sku.ID == exported:
			r.Refuse(code, "recoded", "is not %q, the code of the SKU that the row's sku_id names; change a code in the product's editor, or empty sku_id for a new SKU", sku.Code)
		}
	}
}

// asNumber is a code without the zeros that a number cell drops or adds, or empty if it is not a number.
func asNumber(code string) string {
	if strings.Trim(code, "0123456789.") != "" {
		return ""
	}
	whole, fraction, _ := strings.Cut(code, ".")
	return strings.TrimLeft(whole, "0") + "." + strings.TrimRight(fraction, "0")
}

// steps keeps each product in one step, so that none is ever seen with only some of its SKUs.
func (p *productPlan) steps() (steps []step) {
	weight := stepRows
	for _, g := range p.groups {
		upsert := catalog.Upsert{ID: g.old.ID, ProductEdit: g.changes(), SKUs: g.skus}
		if upsert.ProductEdit == (catalog.ProductEdit{}) && len(g.skus) == 0 {
			continue
		}
		if weight >= stepRows {
			steps, weight = append(steps, step{Opening: map[string]int{}}), 0
		}
		last := &steps[len(steps)-1]
		last.Upserts = append(last.Upserts, upsert)
		for _, sku := range g.skus {
			if sku.ID == 0 {
				last.Opening[*sku.Code] = p.opening[*sku.Code]
			}
		}
		// A long description costs as much as a row for each of its pages.
		weight += 1 + len(g.skus) + len(*cmp.Or(upsert.Description, new("")))/2048
	}
	return steps
}
