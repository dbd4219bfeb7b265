package checkout

import (
	"context"

	"flashmall/internal/cart"
	"flashmall/internal/catalog"
	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/money"
	"flashmall/internal/stock"
)

// CartView is a cart at today's prices.
type CartView struct {
	ID    id.Cart      `json:"-"`
	Items []CartItem   `json:"items"`
	Units int          `json:"units" doc:"In all lines, selected or not."`
	Total money.Amount `json:"total" doc:"Of the selected lines that are on sale."`
}

// CartItem is a line with all that a page shows of it.
type CartItem struct {
	cart.Line
	Product   id.Product        `json:"product_id"`
	Merchant  id.Merchant       `json:"merchant_id"`
	Title     string            `json:"title" doc:"The product's."`
	Options   map[string]string `json:"options,omitempty"`
	Picture   string            `json:"picture,omitempty"`
	Price     money.Amount      `json:"price"`
	Available int               `json:"available"`
	Problem   string            `json:"problem,omitempty" enum:"delisted,out_of_stock" doc:"The code that a checkout of this line would get."`
}

// Cart reads a cart.
func (s *Service) Cart(ctx context.Context, owner cart.Owner) (CartView, error) {
	c, err := s.Carts.Get(ctx, owner)
	if err != nil {
		return CartView{}, err
	}
	return s.viewCart(ctx, c)
}

// PutInCart sets how many of a SKU a cart holds; 0 removes it. A nil selected leaves the selection as it is.
func (s *Service) PutInCart(ctx context.Context, owner cart.Owner, sku id.SKU, quantity int, selected *bool) (CartView, error) {
	return s.editLine(ctx, owner, sku, func(line *cart.Line) {
		if line.Quantity = quantity; selected != nil {
			line.Selected = *selected
		}
	})
}

// AddToCart adds units to a SKU's line, and selects it.
func (s *Service) AddToCart(ctx context.Context, owner cart.Owner, sku id.SKU, quantity int) (CartView, error) {
	if err := fault.Range("quantity", quantity, 1, cart.MaxQuantity); err != nil {
		return CartView{}, err
	}
	return s.editLine(ctx, owner, sku, func(line *cart.Line) { line.Quantity, line.Selected = line.Quantity+quantity, true })
}

// SelectAll selects every line of a cart, or none.
func (s *Service) SelectAll(ctx context.Context, owner cart.Owner, selected bool) (CartView, error) {
	return s.changeCart(ctx, owner, func(c *cart.Cart) error {
		for i := range c.Lines {
			c.Lines[i].Selected = selected
		}
		return nil
	})
}

// editLine lets a line that is off sale shrink, but not grow.
func (s *Service) editLine(ctx context.Context, owner cart.Owner, sku id.SKU, edit func(*cart.Line)) (CartView, error) {
	items, err := s.Catalog.Items(ctx, sku)
	if err != nil {
		return CartView{}, err
	}
	item, found := items[sku]
	if !found {
		return CartView{}, fault.ErrNotFound.Saying("there is no such SKU")
	}
	return s.changeCart(ctx, owner, func(c *cart.Cart) error {
		line := c.Line(sku)
		before := line.Quantity
		if edit(&line); line.Quantity > before && !item.Listed {
			return catalog.ErrDelisted.With("sku_id", sku)
		}
		return c.Put(line)
	})
}

func (s *Service) changeCart(ctx context.Context, owner cart.Owner, edit func(*cart.Cart) error) (CartView, error) {
	c, err := s.Carts.Change(ctx, owner, edit)
	if err != nil {
		return CartView{}, err
	}
	return s.viewCart(ctx, c)
}

func (s *Service) viewCart(ctx context.Context, c cart.Cart) (CartView, error) {
	items, err := s.describe(ctx, c.Lines)
	view := CartView{ID: c.ID, Items: items}
	for _, item := range items {
		view.Units += item.Quantity
		if item.Selected && item.Problem != catalog.ErrDelisted.Code {
			view.Total += item.Price.Times(item.Quantity)
		}
	}
	return view, err
}

// describe adds today's price and stock to lines.
func (s *Service) describe(ctx context.Context, lines []cart.Line) ([]CartItem, error) {
	skus := db.Keys(lines, func(l cart.Line) id.SKU { return l.SKU })
	items, err := s.Catalog.Items(ctx, skus...)
	if err != nil {
		return nil, err
	}
	levels, err := stock.Levels(ctx, s.DB, skus)
	if err != nil {
		return nil, err
	}
	described := make([]CartItem, len(lines))
	for i, line := range lines {
		item, found := items[line.SKU]
		if !found {
			return nil, fault.ErrNotFound.Saying("there is no such SKU").With("sku_id", line.SKU)
		}
		described[i] = CartItem{
			Line: line, Product: item.Product.ID, Merchant: item.Product.Merchant, Title: item.Product.Title,
			Options: item.SKU.Options, Picture: item.Cover(), Price: item.SKU.Price, Available: levels[line.SKU].Available,
		}
		if refusal := refusalOf(item, line.Quantity, levels[line.SKU]); refusal != nil {
			described[i].Problem = refusal.Code
		}
	}
	return described, nil
}

// refusalOf is why some units of an item cannot be bought, or nil.
func refusalOf(item catalog.Item, quantity int, level *stock.Level) *fault.Error {
	switch {
	case !item.Listed:
		return catalog.ErrDelisted.With("sku_id", item.SKU.ID)
	case quantity > level.Available:
		return stock.ErrOutOfStock.With("sku_id", item.SKU.ID).With("available", level.Available)
	}
	return nil
}
