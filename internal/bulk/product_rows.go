package bulk

import (
	"cmp"
	"maps"
	"reflect"
	"strings"
	"unicode"

	"flashmall/internal/catalog"
	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/sheet"
	"flashmall/internal/stock"
)

// skuRow is a row of a products sheet. An empty cell gives a nil field, which leaves what is there.
type skuRow struct {
	sheet.Row
	code    string
	product catalog.ProductEdit
	sku     catalog.SKUEdit
	// options are the columns of single options that the row fills.
	options []*sheet.Column
	units   int

	// old is nil for a new SKU.
	old   *catalog.SKU
	group *group
	// after are the options that the SKU will have.
	after map[string]string
}

func text(r sheet.Row, column *sheet.Column) *string {
	if cell := r.Text(column); cell != "" {
		return &cell
	}
	return nil
}

func pairs(r sheet.Row, column *sheet.Column) *map[string]string {
	if cell := r.Pairs(column); cell != nil {
		return &cell
	}
	return nil
}

// readSKURow refuses what is wrong with a row by itself.
func readSKURow(t *sheet.Table, r sheet.Row) skuRow {
	row := skuRow{Row: r, code: r.Text(code)}
	p := catalog.ProductEdit{
		Title: text(r, title), Brand: text(r, brand), Category: text(r, category),
		Description: text(r, description), Specs: pairs(r, specs), Listed: r.Flag(productListed),
	}
	if urls := strings.FieldsFunc(r.Text(pictures), func(r rune) bool { return unicode.IsSpace(r) || r == ';' || r == ',' }); len(urls) > 0 {
		p.Pictures = &urls
	}
	s := catalog.SKUEdit{Options: pairs(r, options), Picture: text(r, picture), Listed: r.Flag(skuListed)}
	if amount, given := r.Yuan(price); given && catalog.CheckPrice(amount) != nil {
		r.Refuse(price, "price_range", "must be from 0.01 to 10,000,000 yuan")
	} else if given {
		s.Price = &amount
	}
	row.units, _ = r.Count(units)
	for _, column := range optionColumns {
		if r.Text(column) == "" {
			continue
		}
		if option := (map[string]string{t.Label(column): r.Text(column)}); r.Check(column, catalog.SKUEdit{Options: &option}.Check()) {
			row.options = append(row.options, column)
		}
	}

	if row.code == "" {
		r.Refuse(code, "empty", "must not be empty")
	}
	r.Check(code, catalog.SKUEdit{Code: &row.code}.Check())
	r.Check(picture, catalog.SKUEdit{Picture: s.Picture}.Check())
	if p.Check() != nil {
		r.Check(title, catalog.ProductEdit{Title: p.Title}.Check())
		r.Check(brand, catalog.ProductEdit{Brand: p.Brand}.Check())
		r.Check(category, catalog.ProductEdit{Category: p.Category}.Check())
		r.Check(description, catalog.ProductEdit{Description: p.Description}.Check())
		r.Check(specs, catalog.ProductEdit{Specs: p.Specs}.Check())
		r.Check(pictures, catalog.ProductEdit{Pictures: p.Pictures}.Check())
	}
	row.product, row.sku = p, s
	return row
}

// upsert is what the row changes of its SKU, once old is known.
func (r *skuRow) upsert(t *sheet.Table) catalog.SKUUpsert {
	edit, old := r.sku, cmp.Or(r.old, &catalog.SKU{})
	if r.options != nil {
		all := map[string]string{}
		maps.Copy(all, *cmp.Or(edit.Options, &old.Options))
		for _, column := range r.options {
			all[r.group.optionName(t, column)] = r.Text(column)
		}
		edit.Options = &all
	}
	r.Check(options, catalog.SKUEdit{Options: edit.Options}.Check())
	if r.old != nil {
		return catalog.SKUUpsert{ID: old.ID, SKUEdit: catalog.SKUEdit{
			Price: unlike(edit.Price, old.Price), Options: unlike(edit.Options, old.Options),
			Picture: unlike(edit.Picture, old.Picture), Listed: unlike(edit.Listed, old.Listed),
		}}
	}
	r.Rounded(code)
	r.Check(units, fault.Range("stock", r.units, 0, stock.MaxUnits))
	if edit.Price == nil {
		r.Refuse(price, "needed", "is needed for a new SKU")
	}
	// Under a header that was not understood, every SKU would open with none.
	if !t.Has(units) {
		r.Refuse(units, "needed", "is needed for a new SKU, and the header has no such column")
	}
	edit.Code = &r.code
	return catalog.SKUUpsert{SKUEdit: edit}
}

// unlike returns given, unless that is what is there already.
func unlike[T any](given *T, old T) *T {
	if given != nil && reflect.DeepEqual(*given, old) {
		return nil
	}
	return given
}

// unlikeText is unlike for text, which a sheet gives back plain.
func unlikeText(given *string, old string) *string {
	if given != nil && *given == sheet.Plain(old) {
		return nil
	}
	return given
}

// group is the rows of one product.
type group struct {
	// old is zero for a new product.
	old  catalog.Detail
	edit catalog.ProductEdit
	skus []catalog.SKUUpsert
	// reoptioned are the SKUs whose options the rows set.
	reoptioned []*skuRow
	// optionNames are the answers of optionName.
	optionNames map[*sheet.Column]string
	// added counts the new SKUs, and first is the number of the first row.
	added, first int
}

// join takes a row's word on the product. The rows may repeat it or leave it out, but not differ.
func (g *group) join(r *skuRow) {
	r.group, g.first = g, cmp.Or(g.first, r.Number())
	agree(g, r, title, &g.edit.Title, r.product.Title)
	agree(g, r, brand, &g.edit.Brand, r.product.Brand)
	agree(g, r, category, &g.edit.Category, r.product.Category)
	agree(g, r, description, &g.edit.Description, r.product.Description)
	agree(g, r, specs, &g.edit.Specs, r.product.Specs)
	agree(g, r, pictures, &g.edit.Pictures, r.product.Pictures)
	agree(g, r, productListed, &g.edit.Listed, r.product.Listed)
}

func agree[T any](g *group, r *skuRow, column *sheet.Column, field **T, given *T) {
	if *field == nil {
		*field = given
	} else if unlike(given, **field) != nil {
		r.Refuse(column, "differs", "differs from an earlier row of the same product, which starts in row %d", g.first)
	}
}

// optionName is the option that a column sets: the product's own, if the header only spells it differently.
func (g *group) optionName(t *sheet.Table, column *sheet.Column) string {
	if g == nil || g.old.ID == 0 {
		return t.Label(column)
	}
	if g.optionNames == nil {
		g.optionNames = map[*sheet.Column]string{}
		for _, option := range catalog.Options(g.old.SKUs) {
			if named := t.Named(option.Name); named != nil && (g.optionNames[named] == "" || option.Name == t.Label(named)) {
				g.optionNames[named] = option.Name
			}
		}
	}
	return cmp.Or(g.optionNames[column], t.Label(column))
}

// changes is what the rows change of the product itself.
func (g *group) changes() catalog.ProductEdit {
	e, old := g.edit, g.old
	if old.ID == 0 {
		return e
	}
	return catalog.ProductEdit{
		Title: unlikeText(e.Title, old.Title), Brand: unlikeText(e.Brand, old.Brand), Category: unlikeText(e.Category, old.Category),
		Description: unlikeText(e.Description, old.Description), Specs: unlike(e.Specs, old.Specs),
		Pictures: unlike(e.Pictures, old.Pictures), Listed: unlike(e.Listed, old.Listed),
	}
}

// checkOptions refuses a row that would leave two of the product's SKUs with the same options, since a buyer could choose only one.
func (g *group) checkOptions() {
	if len(g.reoptioned) == 0 {
		return
	}
	moved := db.ByKey(g.reoptioned, func(r *skuRow) string { return r.code })
	seen := catalog.Variants{}
	for _, sku := range g.old.SKUs {
		if moved[sku.Code] == nil {
			seen.Add(sku.Code, sku.Options)
		}
	}
	for _, r := range g.reoptioned {
		if other, taken := seen.Add(r.code, r.after); taken {
			r.Refuse(options, "same_options", "are the same as those of SKU %q", other)
		}
	}
}
