package demo

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"flashmall/internal/checkout"
	"flashmall/internal/money"
)

// sample is a product, and the terms on which its first SKU is offered.
type sample struct {
	// name is that of its picture, and starts its SKUs' codes.
	name, title, brand, category string
	specs                        map[string]string
	options                      []option
	price, salePrice             money.Amount
	quota, limit                 int
}

// option is one way in which SKUs differ. Each value costs step more than the one before.
type option struct {
	name   string
	values []string
	step   money.Amount
}

// neverMade is the violet phone with 1TB, which leaves its page an impossible pair to show.
const neverMade = "DEMO-PHONE-3-1"

// product has a SKU for every combination of the options but neverMade.
func (s sample) product(picturePath string) checkout.NewProduct {
	skus := []checkout.NewSKU{{Code: "DEMO-" + strings.ToUpper(s.name), Price: s.price, Stock: shelfStock, Options: map[string]string{}}}
	for _, o := range s.options {
		var combined []checkout.NewSKU
		for _, sku := range skus {
			for i, value := range o.values {
				variant := sku
				variant.Code, variant.Price = fmt.Sprintf("%s-%d", sku.Code, i+1), sku.Price+o.step.Times(i)
				variant.Options = maps.Clone(sku.Options)
				variant.Options[o.name] = value
				combined = append(combined, variant)
			}
		}
		skus = combined
	}
	skus = slices.DeleteFunc(skus, func(sku checkout.NewSKU) bool { return sku.Code == neverMade })
	return checkout.NewProduct{
		Title: s.title, Brand: s.brand, Category: s.category, Description: descriptions()[s.name],
		Specs: s.specs, SKUs: skus, Pictures: []string{picturePath + s.name + ".svg"},
	}
}

func samples() []sample {
	const (
		starling, reed, hearth, ridge       = "星雀 Starling", "青苇 Reed", "暖灶 Hearth", "远岭 Ridge"
		battery, weight, material, capacity = "续航 Battery", "重量 Weight", "材质 Material", "容量 Capacity"
	)
	colours := func(values ...string) option { return option{name: "颜色 Colour", values: values} }
	type specs = map[string]string
	return []sample{
		{
			"headphones", "降噪耳机 Wireless headphones", reed, audio, specs{battery: "40 h", weight: "248 g"},
			[]option{colours("靛蓝 Indigo", "米白 Cream")}, 89900, 29900, 50, 1,
		},
		{
			"phone", "影像手机 Camera phone", starling, phones, specs{"屏幕 Screen": `6.7" OLED`, "电池 Battery": "5000 mAh"},
			[]option{{"存储 Storage", []string{"256GB", "512GB", "1TB"}, 50000}, colours("紫 Violet", "黑色 Black")}, 399900, 199900, 10, 1,
		},
		{
			"flask", "保温杯 Vacuum flask", hearth, drinkware, specs{material: "316 不锈钢 steel", "保温 Keeps warm": "12 h"},
			[]option{{capacity, []string{"500ml", "750ml"}, 2000}, colours("松绿 Pine", "米白 Cream")}, 12900, 990, 200, 2,
		},
		{
			"watch", "运动手表 Sports watch", starling, phones, specs{battery: "14 d", "防水 Water resistance": "50 m"},
			[]option{{"尺寸 Size", []string{"42mm", "46mm"}, 10000}}, 129900, 59900, 30, 1,
		},
		{
			"sneaker", "轻量跑鞋 Running shoes", ridge, apparel, specs{weight: "210 g", material: "网面 Mesh"},
			[]option{{name: "尺码 Size", values: []string{"40", "41", "42", "43"}}, colours("珊瑚 Coral", "黑色 Black")}, 49900, 15900, 80, 1,
		},
		{"lamp", "护眼台灯 Desk lamp", hearth, lighting, specs{"功率 Power": "12 W", "色温 Light": "2700–5000 K"}, nil, 25900, 7900, 100, 2},
		{"camera", "复古相机 Compact camera", starling, cameras, specs{"像素 Sensor": "26 MP", weight: "380 g"}, nil, 459900, 299900, 3, 1},
		{
			"backpack", "通勤背包 Day pack", ridge, apparel, specs{capacity: "22 L", material: "尼龙 Nylon"},
			[]option{colours("姜黄 Ochre", "黑色 Black")}, 32900, 9900, 60, 1,
		},
		{"speaker", "蓝牙音箱 Portable speaker", reed, audio, specs{battery: "18 h", "功率 Power": "20 W"}, nil, 39900, 12900, 60, 1},
		{"kettle", "手冲壶 Pour-over kettle", hearth, drinkware, specs{capacity: "900 ml", material: "304 不锈钢 steel"}, nil, 36900, 13900, 40, 1},
		{
			"keyboard", "机械键盘 Mechanical keyboard", reed, computing, specs{"连接 Connection": "USB-C, Bluetooth", weight: "760 g"},
			[]option{{name: "轴体 Switch", values: []string{"红轴 Red", "茶轴 Brown"}}}, 45900, 19900, 50, 1,
		},
		{"tent", "双人帐篷 Two-person tent", ridge, camping, specs{weight: "1.9 kg", material: "尼龙 Nylon"}, nil, 79900, 32900, 20, 1},
	}
}
