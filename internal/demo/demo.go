// Package demo keeps a sample shop stocked: products, coupons, accounts with points, and at
// every moment a sale that has ended, one that is live and two that are coming.
package demo

import (
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
	"time"

	"flashmall/internal/account"
	"flashmall/internal/checkout"
	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/sale"
	"flashmall/internal/shop"
)

// Password opens every sample account.
const Password = "demo-password"

// Emails are the sample accounts.
func Emails() []string { return []string{"buyer1@example.com", "buyer2@example.com"} }

//go:embed pictures
var pictures embed.FS

// Pictures are the sample products' pictures.
func Pictures() fs.FS {
	folder, _ := fs.Sub(pictures, "pictures") // The name is valid.
	return folder
}

const (
	saleHours     = 2
	offersPerSale = 8
	// shelfStock is what a SKU is filled up to before it gives an offer its quota.
	shelfStock = 500
)

// Keeper stocks one demo shop.
type Keeper struct {
	shop        *shop.Shop
	picturePath string
	name        string

	mu sync.Mutex
	// stockedFor is the start of the live sale when the shop was last stocked.
	stockedFor time.Time
}

// NewKeeper returns the keeper of a shop that serves Pictures under picturePath.
func NewKeeper(s *shop.Shop, picturePath string) *Keeper {
	return &Keeper{shop: s, picturePath: picturePath, name: rand.Text()}
}

// Stock adds whatever is missing, so it also finishes what a crash cut short. Call it every second or so.
func (k *Keeper) Stock(ctx context.Context) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	now := k.shop.Now().In(k.shop.Settings.Timezone.Location)
	live := startOf(now, 0)
	if live.Equal(k.stockedFor) {
		return nil
	}
	// Of a cluster's nodes, only the first to ask in each minute goes on.
	turn, err := k.shop.DB.Fact(ctx, "demo keeper "+now.UTC().Format("2006-01-02 15:04"), k.name)
	if err != nil || turn != k.name {
		return err
	}
	var skus []id.SKU
	if err = k.addCategories(ctx); err == nil {
		skus, err = k.addProducts(ctx)
	}
	for ahead := -1; ahead <= 2 && err == nil; ahead++ {
		err = k.addSale(ctx, startOf(now, ahead), startOf(now, ahead+1), skus)
	}
	if err == nil && k.stockedFor.IsZero() {
		err = errors.Join(k.addAccounts(ctx), k.addStaff(ctx), k.addCoupons(ctx))
	}
	if err != nil {
		return fmt.Errorf("stock the demo shop: %w", err)
	}
	k.stockedFor = live
	return nil
}

// startOf is when the sale begins that is some places after the live one.
func startOf(now time.Time, ahead int) time.Time {
	year, month, day := now.Date()
	return time.Date(year, month, day, (now.Hour()/saleHours+ahead)*saleHours, 0, 0, 0, now.Location())
}

func (k *Keeper) addAccounts(ctx context.Context) error {
	for _, email := range Emails() {
		login, err := k.shop.Accounts.Register(ctx, email, Password)
		if err == nil {
			_, err = k.shop.Checkout.AdjustPoints(ctx, login.Buyer, welcomePoints, "新人礼 Welcome gift")
		}
		if err != nil && !errors.Is(err, account.ErrEmailTaken) {
			return err
		}
	}
	return nil
}

// addProducts returns each sample product's first SKU.
func (k *Keeper) addProducts(ctx context.Context) ([]id.SKU, error) {
	var skus []id.SKU
	for _, sample := range samples() {
		product := sample.product(k.picturePath)
		sku, err := db.Values[id.SKU](ctx, k.shop.DB, `SELECT id FROM skus WHERE code = ?`, product.SKUs[0].Code)
		if err != nil {
			return nil, err
		}
		if len(sku) == 0 {
			created, err := k.shop.Checkout.CreateProduct(ctx, product)
			if err != nil {
				return nil, err
			}
			sku = append(sku, created.SKUs[0].ID)
		}
		skus = append(skus, sku[0])
	}
	return skus, nil
}

func (k *Keeper) addSale(ctx context.Context, starts, ends time.Time, skus []id.SKU) error {
	// Where the clocks go forward, a sale's hours may not exist.
	if !ends.After(starts) {
		return nil
	}
	s, err := k.saleAt(ctx, starts, ends)
	if err != nil {
		return err
	}
	added, err := sale.CountOffers(ctx, k.shop.DB, s.ID)
	// Each sale starts further along the products than the last.
	first := int(starts.Unix()/3600/saleHours) * 5
	for i := int(added); i < offersPerSale && err == nil; i++ {
		which := (first + i) % len(skus)
		err = k.addOffer(ctx, s.ID, skus[which], samples()[which])
	}
	return err
}

func (k *Keeper) saleAt(ctx context.Context, starts, ends time.Time) (sale.Sale, error) {
	title := [...]string{"深夜秒杀 Night deals", "早间秒杀 Morning deals", "午后秒杀 Afternoon deals", "晚间秒杀 Evening deals"}[starts.Hour()/6]
	recent, err := sale.List(ctx, k.shop.DB, "", "", k.shop.Now(), db.Page{Limit: 1000})
	if err != nil {
		return sale.Sale{}, err
	}
	if i := slices.IndexFunc(recent.Items, func(s sale.Sale) bool { return s.Title == title && s.StartsAt.Equal(starts) }); i >= 0 {
		return recent.Items[i], nil
	}
	// The portal lists the sales that touch today, so the day's last one reaches just into the next.
	if ends.Day() != starts.Day() {
		ends = ends.Add(time.Millisecond)
	}
	return k.shop.Checkout.CreateSale(ctx, title, sale.Terms{
		StartsAt: starts, EndsAt: ends, PayWithinSeconds: 900, Guard: sale.GuardCaptcha, Mode: sale.ModeRace, Resell: true,
	})
}

func (k *Keeper) addOffer(ctx context.Context, to id.Sale, sku id.SKU, of sample) error {
	stocked, err := k.shop.Checkout.SKU(ctx, sku)
	if err == nil && stocked.Available < shelfStock/2 {
		err = k.shop.Checkout.AdjustStock(ctx, sku, shelfStock-stocked.Available, "demo restock")
	}
	if err == nil {
		_, err = k.shop.Checkout.AddOffer(ctx, checkout.NewOffer{Sale: to, SKU: sku, Price: of.salePrice, Quota: of.quota, LimitPerBuyer: of.limit})
	}
	return err
}
