package conformance

import (
	"strings"
	"testing"

	"flashmall/internal/malltest"
)

// shopForAudit leaves a cancelled order, and a shipped one with a coupon and points of which one unit is refunded.
func shopForAudit(m *malltest.Mall) *strings.Replacer {
	s, sku := m.Shopper(), m.SKU(1000, 9)
	s.Grant(500)
	held := s.Coupon(300)
	choice := buyNow(sku, 3, object{"coupon_id": held, "points": 300})
	cancelled := s.CheckOut(choice)
	s.Call("POST /orders/"+cancelled+"/cancel", nil).Must(200)
	order := s.Purchase(choice)
	shipOrder(m, order, "", "SF1").Must(200)
	request := m.Admin("POST /orders/"+order+"/refunds", refundOneOf(sku, true)).Must(201).Text("id")
	coupon := s.Call("GET /me/coupons", nil).Text("items.0.coupon_id")
	return strings.NewReplacer("$sku", sku, "$buyer", s.ID, "$held", held, "$coupon", coupon, "$order", order, "$cancelled", cancelled, "$request", request)
}

func TestTheAuditCoversCouponsPointsAndRefunds(t *testing.T) {
	damages := []damage{
		{"order_total", "$cancelled", "UPDATE orders SET shipping = 1 WHERE id = $cancelled"},
		{"order_shipped", "$order", "DELETE FROM shipments WHERE order_id = $order"},
		{"order_status", "$order", "UPDATE orders SET due_at = NULL WHERE id = $order"},
		{"claim_once", "$buyer", "UPDATE orders SET claim_key = 1 WHERE buyer_id = $buyer"},
		{"coupon_supply", "$coupon", "UPDATE coupons SET claimed = 0 WHERE id = $coupon"},
		{"coupon_supply", "$coupon", "UPDATE coupons SET supply = 0 WHERE id = $coupon"},
		{"coupon_use", "$held", "UPDATE held_coupons SET order_id = 0 WHERE id = $held"},
		{"coupon_use", "$cancelled", "UPDATE held_coupons SET order_id = $cancelled WHERE id = $held"},
		{"coupon_discount", "$order", "UPDATE coupons SET amount_off = 299 WHERE id = $coupon"},
		{"points_ledger", "$buyer", "UPDATE point_totals SET net = net + 1 WHERE id = $buyer"},
		{"points_orders", "$cancelled", "DELETE FROM point_entries WHERE order_id = $cancelled AND kind = 'returned'"},
		{"points_orders", "$order", "UPDATE point_entries SET delta = 2 * delta WHERE order_id = $order AND kind = 'earned'"},
		{"refund_lines", "$order", "UPDATE refund_lines SET quantity = 4 WHERE request_id = $request"},
		{"refund_money", "$order", "UPDATE refunds SET amount = amount + 1 WHERE order_id = $order"},
		{"refund_whole", "$order", "UPDATE orders SET status = 'refunded' WHERE id = $order"},
		{"stock_orders", "$sku", "UPDATE refund_requests SET restock = 0 WHERE id = $request"},
		{"orphans", "$request", "DELETE FROM refund_requests WHERE id = $request"},
	}
	mustNameEach(t, shopForAudit, damages)
}
