package bulk

import (
	"context"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"flashmall/internal/catalog"
	"flashmall/internal/checkout"
	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/order"
	"flashmall/internal/sheet"
)

// Export writes a file. It must be called, and only once.
type Export func(io.Writer) error

// export reads the first page at once, so that a refusal can still be the answer. The
// file then has one page in memory at a time, and holds no connection while its reader is slow.
func export[T any](s *Service, layout sheet.Layout, columns []*sheet.Column, size int,
	read func(db.Page) (db.List[T], error), write func(sheet.Writer, *T) error,
) (Export, error) {
	list, err := read(db.Page{Limit: size})
	if err != nil {
		return nil, err
	}
	if !enter(s.exports) {
		return nil, errBusy
	}
	return func(to io.Writer) error {
		defer func() { <-s.exports }()
		w, err := sheet.NewWriter(to, layout, columns)
		for ; err == nil; list, err = read(db.Page{Cursor: list.Next, Limit: size}) {
			for i := range list.Items {
				if err := write(w, &list.Items[i]); err != nil {
					return err
				}
			}
			if list.Next == 0 {
				return w.Close()
			}
		}
		return err
	}, nil
}

func idText[K any](i id.ID[K]) string {
	if i == 0 {
		return ""
	}
	return i.String()
}

func yesNo(yes, chinese bool) string {
	words := map[bool][2]string{true: {"yes", "是"}, false: {"no", "否"}}[yes]
	if chinese {
		return words[1]
	}
	return words[0]
}

// ExportProducts has a row for each SKU, in the form that ImportProducts reads.
func (s *Service) ExportProducts(ctx context.Context, filter checkout.ProductFilter, layout sheet.Layout) (Export, error) {
	columns := append(slices.Clone(productColumns), &sheet.Column{Name: "product_id", Chinese: "商品ID", Width: idWidth}, skuID, merchantID)
	return export(s, layout, columns, 200, func(page db.Page) (db.List[checkout.StockedProduct], error) {
		list, err := s.checkout.Products(ctx, filter, page)
		if err != nil {
			return list, err
		}
		details, err := catalog.Details(ctx, s.db, db.Keys(list.Items, func(p checkout.StockedProduct) id.Product { return p.ID })...)
		for i, p := range list.Items {
			list.Items[i].Description = details[p.ID].Description
		}
		return list, err
	}, func(w sheet.Writer, p *checkout.StockedProduct) error {
		// What may be long is written once for a product.
		about, text, urls := sheet.JoinPairs(p.Specs), p.Description, strings.Join(p.Pictures, " ")
		for _, sku := range p.SKUs {
			err := w.Write([]string{
				p.Title, sku.Code, sku.Price.Yuan(), strconv.Itoa(sku.Available), sheet.JoinPairs(sku.Options), p.Brand, p.Category, about, text, urls,
				sku.Picture, yesNo(p.Listed, layout.Chinese), yesNo(sku.Listed, layout.Chinese), p.ID.String(), sku.ID.String(), p.Merchant.String(),
			})
			if about, text, urls = "", "", ""; err != nil {
				return err
			}
		}
		return nil
	})
}

var orderColumns = []*sheet.Column{
	orderID,
	{Name: "created_at", Chinese: "下单时间", Time: true, Width: 20},
	{Name: "status", Chinese: "状态"},
	{Name: "recipient", Chinese: "收件人"},
	{Name: "phone", Chinese: "电话", Width: 16},
	{Name: "region", Chinese: "地区", Width: 22},
	{Name: "street", Chinese: "详细地址", Width: 30},
	title, code,
	{Name: "quantity", Chinese: "数量", Numeric: true},
	{Name: "refunded_quantity", Chinese: "已退数量", Numeric: true},
	{Name: "refund_asked_quantity", Chinese: "申请退款数量", Numeric: true, Width: 22},
	carrier, tracking,
	{Name: "price", Chinese: "单价", Numeric: true},
	{Name: "discount", Chinese: "优惠券抵扣", Numeric: true},
	{Name: "points", Chinese: "积分抵扣", Numeric: true},
	{Name: "line_total", Chinese: "商品实付", Numeric: true},
	{Name: "shipping", Chinese: "运费", Numeric: true},
	{Name: "total", Chinese: "订单金额", Numeric: true},
	{Name: "refunded", Chinese: "已退金额", Numeric: true},
	{Name: "paid_at", Chinese: "付款时间", Time: true, Width: 20},
	{Name: "buyer_id", Chinese: "买家ID", Width: idWidth},
	{Name: "offer_id", Chinese: "秒杀商品ID", Width: idWidth},
	skuID, merchantID,
}

var chineseStatus = map[order.Status]string{
	order.Unpaid: "待付款", order.Paid: "待发货", order.Shipped: "已发货", order.Completed: "已完成", order.Cancelled: "已取消", order.Refunded: "已退款",
}

// ExportOrders has a row for each line, from the newest order to the oldest.
func (s *Service) ExportOrders(ctx context.Context, filter order.Filter, layout sheet.Layout) (Export, error) {
	var items map[id.SKU]catalog.Item
	var cells []string
	return export(s, layout, orderColumns, 1000, func(page db.Page) (db.List[checkout.OrderView], error) {
		list, err := s.checkout.Orders(ctx, filter, page)
		if err == nil {
			items, err = s.checkout.ItemsOf(ctx, list.Items)
		}
		return list, err
	}, func(w sheet.Writer, o *checkout.OrderView) error {
		status, to := string(o.Status), order.Address{}
		if layout.Chinese {
			status = chineseStatus[o.Status]
		}
		if o.Address != nil {
			to = *o.Address
		}
		// The whole order's amounts are in its first row alone, so that their columns add up.
		shipping, total, refunded := o.Shipping.Yuan(), o.Total.Yuan(), o.Refunded.Yuan()
		asked := o.UnitsIn(order.Requested)
		for _, l := range o.Lines {
			var sent order.Tracking
			for _, shipment := range o.Shipments {
				if shipment.Merchant == l.Merchant {
					sent = shipment.Tracking
				}
			}
			cells = append(cells[:0],
				o.ID.String(), s.timeText(o.CreatedAt), status, to.Recipient, to.Phone, to.Region, to.Street,
				l.Title, items[l.SKU].SKU.Code, strconv.Itoa(l.Quantity), strconv.Itoa(l.RefundedUnits), strconv.Itoa(asked[l.SKU]), sent.Carrier, sent.Number,
				l.Price.Yuan(), l.Discount.Yuan(), l.Points.Worth().Yuan(), l.Paid.Yuan(), shipping, total, refunded,
				s.timeText(o.PaidAt), o.Buyer.String(), idText(o.Offer), l.SKU.String(), l.Merchant.String())
			if err := w.Write(cells); err != nil {
				return err
			}
			shipping, total, refunded = "", "", ""
		}
		return nil
	})
}

func (s *Service) timeText(moment time.Time) string {
	if moment.IsZero() {
		return ""
	}
	return moment.In(s.zone).Format(time.DateTime)
}

// ProductTemplate writes a sheet to fill with products. Its rows show how.
func ProductTemplate(to io.Writer, layout sheet.Layout) error {
	rows := [][]string{
		{"Example flask", "EXAMPLE-1", "59.90", "100", "color: black; size: 500 ml", "", "", "material: steel", "Replace these two rows with your own."},
		{"Example flask", "EXAMPLE-2", "69.90", "50", "color: white; size: 750 ml", "", "", "", ""},
	}
	if layout.Chinese {
		rows = [][]string{
			{"示例保温杯", "EXAMPLE-1", "59.90", "100", "颜色: 黑色; 容量: 500 ml", "", "", "材质: 不锈钢", "请用自己的商品替换这两行。"},
			{"示例保温杯", "EXAMPLE-2", "69.90", "50", "颜色: 白色; 容量: 750 ml", "", "", "", ""},
		}
	}
	return template(to, layout, productColumns[:len(rows[0])], rows...)
}

// ParcelTemplate writes a sheet to fill with tracking numbers.
func ParcelTemplate(to io.Writer, layout sheet.Layout) error {
	return template(to, layout, []*sheet.Column{orderID, carrier, tracking})
}

func template(to io.Writer, layout sheet.Layout, columns []*sheet.Column, rows ...[]string) error {
	w, err := sheet.NewWriter(to, layout, columns)
	for _, row := range rows {
		if err == nil {
			err = w.Write(row)
		}
	}
	if err != nil {
		return err
	}
	return w.Close()
}
