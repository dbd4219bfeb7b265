package api

import (
	"context"
	"net/http"

	"flashmall/internal/cart"
	"flashmall/internal/checkout"
	"flashmall/internal/id"
	"flashmall/internal/order"
	"flashmall/internal/web/caller"
)

const cartCookie = "flashmall_cart"

// GuestCart is the cookie that leads to a guest's cart.
type GuestCart struct {
	Token string `cookie:"flashmall_cart" doc:"Set by a guest's first change of the cart."`
}

// guestBody is a request with a JSON body, which may come with a guest's cart.
type guestBody[T any] struct {
	GuestCart
	Body T
}

func (a *API) cartRoutes() {
	anyone := a.as(caller.Public, "Cart")
	anyone.forGuests = true
	route(anyone, "GET /cart", http.StatusOK, "Read the buyer's or the guest's cart, at today's prices",
		func(ctx context.Context, in *GuestCart) (checkout.CartView, error) {
			return a.shop.Checkout.Cart(ctx, a.cartOwner(ctx, *in))
		})
	route(anyone, "PUT /cart/items/{sku_id}", http.StatusOK, "Set a line of the cart",
		func(ctx context.Context, in *lineChange) (checkout.CartView, error) {
			view, err := a.shop.Checkout.PutInCart(ctx, a.cartOwner(ctx, in.GuestCart), optionalID[id.SKU](in.SKU), in.Body.Quantity, in.Body.Selected)
			return a.keepCart(ctx, view, err)
		})
	route(anyone, "POST /cart/items", http.StatusOK, "Add units to the cart",
		func(ctx context.Context, in *guestBody[order.Units]) (checkout.CartView, error) {
			view, err := a.shop.Checkout.AddToCart(ctx, a.cartOwner(ctx, in.GuestCart), in.Body.SKU, in.Body.Quantity)
			return a.keepCart(ctx, view, err)
		})
	route(anyone, "PUT /cart/selection", http.StatusOK, "Select every line, or none",
		func(ctx context.Context, in *guestBody[cartSelection]) (checkout.CartView, error) {
			view, err := a.shop.Checkout.SelectAll(ctx, a.cartOwner(ctx, in.GuestCart), in.Body.Selected)
			return a.keepCart(ctx, view, err)
		})
}

type lineChange struct {
	GuestCart
	SKU  string `path:"sku_id"`
	Body struct {
		Quantity int   `json:"quantity" doc:"Up to 9,999; 0 removes the line."`
		Selected *bool `json:"selected,omitempty" doc:"A new line is selected by default; an old one stays as it is."`
	}
}

type cartSelection struct {
	Selected bool `json:"selected"`
}

// cartOwner also merges the guest cart of a buyer whose token did not come from a login here.
func (a *API) cartOwner(ctx context.Context, guest GuestCart) cart.Owner {
	if buyer := buyerOf(ctx); buyer != 0 {
		a.mergeCart(ctx, guest, buyer)
		return cart.Owner{Buyer: buyer}
	}
	return cart.Owner{Guest: a.shop.Checkout.Carts.Guest(guest.Token)}
}

// keepCart gives a guest the cookie of the cart that they changed, for another 30 days.
func (a *API) keepCart(ctx context.Context, view checkout.CartView, err error) (checkout.CartView, error) {
	if err == nil && buyerOf(ctx) == 0 {
		caller.From(ctx).SetCookie(cartCookie, a.shop.Checkout.Carts.GuestToken(view.ID), cart.GuestLife)
	}
	return view, err
}

// mergeCart fails no request: the cookie stays, so the next look at the cart tries again.
func (a *API) mergeCart(ctx context.Context, cookie GuestCart, buyer id.Buyer) {
	guest := a.shop.Checkout.Carts.Guest(cookie.Token)
	if guest == 0 {
		return
	}
	gone, err := a.shop.Checkout.Carts.Merge(ctx, guest, buyer)
	if err != nil {
		a.shop.Log.WarnContext(ctx, "a guest cart will be merged later", "error", err)
	}
	if gone {
		caller.From(ctx).SetCookie(cartCookie, "", 0)
	}
}
