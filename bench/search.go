package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"time"

	"flashmall/bench/rig"
	"flashmall/internal/malltest"
)

const (
	browsers       = 16
	skusPerProduct = 5
)

// browsing measures search, the product page and indexing in a catalog of so many SKUs.
func browsing(skus int) func(*rig.B) {
	return func(b *rig.B) {
		data, size := b.TempDir(), rig.Size(b, skus, skus/10)
		shop := b.EmbeddedIn(data)
		name := fmt.Sprintf("%s SKUs: ", rig.Number(float64(size)))
		seconds := func(what string, target rig.Target, do func()) {
			began := time.Now()
			do()
			b.Record(rig.Figure{Name: name + what, Value: time.Since(began).Seconds(), Unit: " s", Target: target})
		}
		allFound := func() {
			shop.Await("search has every SKU", func() bool { return shop.Call("", "GET /search?limit=1", nil).At("total") == float64(size) })
		}

		products := make([]string, size/skusPerProduct)
		seconds("adding them through the API, until search has them all", rig.Target{}, func() {
			rig.Each(len(products), browsers, func(_, i int) {
				products[i] = shop.Admin("POST /products", sampleProduct(i)).Must(http.StatusCreated).Text("id")
			})
			allFound()
		})
		for round := range b.Rounds() {
			searches := sampleSearches(round, rig.Size(b, 8000, 1000))
			result := shop.Flows(len(searches), browsers, func(c *rig.Conn, i int) { c.Must(http.StatusOK, "", searches[i], "") })
			b.Record(result.Latency(name+"search with facets", rig.Target{P99: 50 * time.Millisecond}))

			result = shop.Flows(rig.Size(b, 20_000, 2000), browsers, func(c *rig.Conn, _ int) {
				c.Must(http.StatusOK, "", "GET /api/v1/products/"+products[rand.IntN(len(products))], "")
			})
			b.Record(result.Latency(name+"the product page", rig.Target{P99: 10 * time.Millisecond}))

			seconds("flashmall reindex", rig.Target{Under: 60}, func() {
				if output, err := exec.Command(shop.Process.Path, "reindex", "--data", data).CombinedOutput(); err != nil {
					b.Fatalf("flashmall reindex: %v\n%s", err, output)
				}
			})
			seconds("from a restart until search answers", rig.Target{}, func() {
				shop.Process.Signal(os.Interrupt)
				b.Check(shop.Process.Start())
				allFound()
			})
			b.Record(rig.Figure{Name: name + "memory after that", Value: shop.MemoryMB(), Unit: " MB"})
		}
	}
}

// vocabulary picks words, the first ones of each list most often, as in a real catalog.
type vocabulary struct{ *rand.Rand }

func (v vocabulary) skewed(count int) int { return int(float64(count) * v.Float64() * v.Float64()) }

func (v vocabulary) of(list string) string {
	words := strings.Fields(list)
	return words[v.skewed(len(words))]
}

func (v vocabulary) kind() string {
	return v.of("手机 耳机 手机壳 笔记本电脑 平板电脑 智能手表 充电器 数据线 机械键盘 显示器 保温杯 电饭煲 吹风机 台灯 双肩包 运动鞋 " +
		"连衣裙 羽绒服 衬衫 牛仔裤 行李箱 电动牙刷 洗衣液 咖啡机 空气净化器 路由器 音箱 相机 帐篷 跑步机")
}

func (v vocabulary) feature() string {
	return v.of("新款 官方正品 无线 便携 大容量 快充 轻薄 高清 防水 降噪 家用 学生 商务 旗舰 静音 加厚 简约 户外 " +
		"Pro Max Mini Ultra wireless portable travel gaming classic 5G")
}

func (v vocabulary) brand() string {
	first, second := []rune("远近青白金星云海东南光明"), []rune("山水川峰石林原野岚泉舟桥禾木辰")
	n := v.skewed(len(first) * len(second))
	return string([]rune{first[n%len(first)], second[n/len(first)]})
}

func (v vocabulary) model() string { return fmt.Sprintf("%c%d", 'A'+v.IntN(26), v.IntN(300)) }

func (v vocabulary) colour() string {
	return v.of("黑色 白色 银色 蓝色 灰色 红色 绿色 粉色 金色 紫色")
}

func sampleProduct(number int) malltest.JSON {
	v := vocabulary{rand.New(rand.NewPCG(1, uint64(number)))}
	brand, kind, model := v.brand(), v.kind(), v.model()
	skus := make([]malltest.JSON, skusPerProduct)
	for i := range skus {
		skus[i] = malltest.JSON{
			"code": fmt.Sprint(number, "-", i), "price": 100 + v.skewed(1_000_000), "stock": v.IntN(10),
			"options": malltest.JSON{"颜色": v.colour(), "款式": strings.Fields("标准版 升级版 豪华版 礼盒装 套装")[i]},
		}
	}
	return malltest.JSON{
		"title": fmt.Sprintf("%s %s %s%s %s %s %s", brand, model, v.feature(), kind, v.feature(), v.feature(), v.feature()),
		"brand": brand, "category": kind, "skus": skus, "description": strings.Repeat("做工扎实，经久耐用。", 30),
		"specs": malltest.JSON{
			"型号": model, "产地": v.of("广东 浙江 江苏 上海 福建 四川"), "材质": v.of("塑料 铝合金 不锈钢 玻璃 棉 皮革"), "保修": v.of("一年 两年 三年"),
		},
	}
}

// sampleSearches mixes broad and narrow keywords, filters, sorts and pages. One in ten has no keywords.
func sampleSearches(round, count int) []string {
	v := vocabulary{rand.New(rand.NewPCG(2, uint64(round)))}
	routes := make([]string, count)
	for i := range routes {
		keywords := []string{
			"", v.kind(), v.kind(), v.feature(), v.brand(), v.model(), string([]rune(v.kind())[1]),
			v.feature() + v.kind(), v.brand() + " " + v.kind(), v.colour() + " " + v.kind(),
		}
		query := url.Values{"q": {keywords[v.IntN(len(keywords))]}, "sort": {v.of("relevance sales price_asc price_desc")}}
		for _, filter := range [][2]string{
			{"brand", v.brand()},
			{"spec", "颜色:" + v.colour()},
			{"in_stock", "true"},
			{"max_price", fmt.Sprint(1 + v.IntN(1_000_000))},
			{"cursor", fmt.Sprint(20 * v.IntN(5))},
		} {
			if v.IntN(5) == 0 {
				query.Set(filter[0], filter[1])
			}
		}
		routes[i] = "GET /api/v1/search?" + query.Encode()
	}
	return routes
}
