package demo

import (
	"context"
	"slices"

	"flashmall/internal/catalog"
	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/reward"
)

// welcomePoints are what a sample account starts with.
const welcomePoints = 5000

// The categories that hold products.
const (
	phones, cameras, audio, computing = "手机与穿戴 Phones & watches", "摄影 Cameras", "影音 Audio", "电脑外设 Computing"
	drinkware, lighting               = "杯壶 Drinkware", "灯具 Lighting"
	apparel, camping                  = "鞋包 Shoes & bags", "露营 Camping"
)

func (k *Keeper) addCategories(ctx context.Context) error {
	tree, err := k.shop.Catalog.Tree(ctx)
	if err != nil {
		return err
	}
	// The first name of each family is the parent of the others.
	for _, family := range [][]string{
		{"数码 Electronics", phones, cameras, audio, computing}, {"家居 Home", drinkware, lighting}, {"户外 Outdoors", apparel, camping},
	} {
		var parent id.Category
		for i, name := range family {
			category := catalog.Category{Name: name, Parent: parent}
			if path := tree.Path(name); path != nil {
				category = path[len(path)-1].Category
			} else if category, err = k.shop.Catalog.CreateCategory(ctx, category); err != nil {
				return err
			}
			if i == 0 {
				parent = category.ID
			}
		}
	}
	return nil
}

func (k *Keeper) addCoupons(ctx context.Context) error {
	recent, err := reward.Coupons(ctx, k.shop.DB, k.shop.Now(), reward.CouponFilter{}, db.Page{Limit: 1000})
	if err != nil {
		return err
	}
	for _, terms := range []reward.Terms{
		{Title: "大额券 Big basket", AmountOff: 20000, MinSpend: 200000},
		{Title: "满减券 Everyday saver", AmountOff: 3000, MinSpend: 20000},
		{Title: "尝鲜券 First taste", AmountOff: 1000},
	} {
		if slices.ContainsFunc(recent.Items, func(c reward.Coupon) bool { return c.Title == terms.Title }) {
			continue
		}
		if _, err := reward.CreateCoupon(ctx, k.shop.DB, reward.Coupon{Terms: terms, Supply: 10_000, LimitPerBuyer: 3}); err != nil {
			return err
		}
	}
	return nil
}

// descriptions are by the samples' names.
func descriptions() map[string]string {
	return map[string]string{
		"headphones": "主动降噪，让地铁和办公室安静下来。记忆棉耳罩久戴不累，可同时连接两台设备。\n\nNoise cancelling quiets the train and the office. Foam pads stay comfortable all day, and it pairs with two devices at once.",
		"phone":      "大底主摄配光学防抖，夜景也清晰。1TB 版本仅有黑色。\n\nA large, stabilised sensor keeps night shots sharp. The 1TB model comes in black only.",
		"flask":      "双层真空，早上的热茶到傍晚仍然温热。杯盖可拆洗，倒置不漏。\n\nThe morning's tea is still warm at dusk. The lid comes apart for washing, and does not leak.",
		"watch":      "记录跑步、游泳和睡眠，充一次电可用两周。\n\nIt tracks runs, swims and sleep, and lasts two weeks on a charge.",
		"sneaker":    "透气网面配回弹中底，适合日常慢跑。尺码标准。\n\nAiry mesh on a springy sole, for everyday runs. True to size.",
		"lamp":       "无频闪，亮度和色温都可无级调节，灯臂可折叠。\n\nFlicker-free light that dims and warms smoothly, on a folding arm.",
		"camera":     "金属机身配机械拨盘，小到能放进外套口袋。\n\nA metal body with real dials, small enough for a coat pocket.",
		"backpack":   "防泼水面料，独立隔层可放 16 英寸笔记本电脑。\n\nShowerproof, with a padded sleeve for a 16-inch laptop.",
		"speaker":    "小身材也有饱满低音，两台可组成立体声。\n\nFull bass from a small box. Two of them make a stereo pair.",
		"kettle":     "细长壶嘴，水流稳定，温度可精确到 1 度。\n\nA slim spout for a steady pour, at the degree that you set.",
		"keyboard":   "紧凑配列，轴体可热插拔，可在三台设备间切换。\n\nA compact layout with swappable switches, for up to three devices.",
		"tent":       "双门双层，一个人五分钟就能搭好。\n\nTwo doors and two layers. One person pitches it in five minutes.",
	}
}
