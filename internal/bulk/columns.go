package bulk

import "flashmall/internal/sheet"

// idWidth fits the nineteen digits of an id.
const idWidth = 22

// The columns of products. A row is a SKU.
var (
	title         = &sheet.Column{Name: "title", Chinese: "商品名称", Aliases: "name product product_name product_title 名称 标题 商品 商品名 商品标题 品名 产品名称 产品名 宝贝标题 货品名称 item_name", Width: 36}
	code          = &sheet.Column{Name: "code", Chinese: "SKU编码", Aliases: "sku sku_code product_code item_code 编码 编号 商品编码 商品编号 商家编码 产品编码 货号 商品货号 产品编号 SKU编号 SKU码", Required: true, Width: idWidth}
	price         = &sheet.Column{Name: "price", Chinese: "价格", Aliases: "unit_price selling_price price_yuan 售价 单价 销售价 销售价格 商品价格 商品售价 商品单价 销售单价 零售价 retail_price", Numeric: true}
	units         = &sheet.Column{Name: "stock", Chinese: "库存", Aliases: "quantity qty inventory opening_stock 数量 库存量 库存数量 期初库存 初始库存 库存数 商品库存 可售库存 stock_quantity stock_qty", Numeric: true}
	options       = &sheet.Column{Name: "options", Chinese: "规格", Aliases: "option variant 销售属性 商品规格", Width: 28}
	brand         = &sheet.Column{Name: "brand", Chinese: "品牌"}
	category      = &sheet.Column{Name: "category", Chinese: "分类", Aliases: "类目 类别 品类 商品分类"}
	specs         = &sheet.Column{Name: "specs", Chinese: "参数", Aliases: "specifications 规格参数 商品参数 属性", Width: 28}
	description   = &sheet.Column{Name: "description", Chinese: "描述", Aliases: "详情 商品描述 商品详情 简介", Width: 36}
	pictures      = &sheet.Column{Name: "pictures", Chinese: "商品图片", Width: 28}
	picture       = &sheet.Column{Name: "sku_picture", Chinese: "SKU图片", Width: 28}
	productListed = &sheet.Column{Name: "listed", Chinese: "上架", Aliases: "是否上架 上架状态"}
	skuListed     = &sheet.Column{Name: "sku_listed", Chinese: "SKU上架"}
	// skuID is in an export, and tells an import that a row is not a new SKU.
	skuID = &sheet.Column{Name: "sku_id", Chinese: "SKU ID", Width: idWidth}
	// Each of these is one option, named as its header is.
	optionColumns = []*sheet.Column{{Name: "color", Chinese: "颜色", Aliases: "colour"}, {Name: "size", Chinese: "尺码", Aliases: "尺寸"}}

	productColumns = []*sheet.Column{title, code, price, units, options, brand, category, specs, description, pictures, picture, productListed, skuListed}
)

// The columns of tracking numbers. An export of orders has them too, so it can be filled in and imported.
var (
	orderID    = &sheet.Column{Name: "order_id", Chinese: "订单号", Aliases: "order order_number order_no 订单编号 订单号码 订单ID", Required: true, Width: idWidth}
	carrier    = &sheet.Column{Name: "carrier", Chinese: "快递公司", Aliases: "courier 快递 物流公司 承运商 快递名称 物流商 shipping_carrier", Required: true}
	tracking   = &sheet.Column{Name: "tracking_number", Chinese: "快递单号", Aliases: "tracking tracking_no 物流单号 运单号 运单编号 快递编号 物流编号 tracking_code", Required: true, Width: idWidth}
	merchantID = &sheet.Column{Name: "merchant_id", Chinese: "商家ID", Width: idWidth}

	parcelColumns = []*sheet.Column{orderID, carrier, tracking, merchantID}
)
