-- A buyer's coupon is spent on exactly the one order of theirs that names it and is neither cancelled nor refunded.
SELECT coupon_id AS held_coupon_id, order_id, buyer_id, SUM(spent) AS marked_spent, SUM(named) AS live_orders
FROM (
	SELECT id AS coupon_id, order_id, buyer_id, 1 AS spent, 0 AS named FROM held_coupons WHERE order_id <> 0
	UNION ALL
	SELECT coupon_id, id, buyer_id, 0, 1 FROM orders WHERE coupon_id <> 0 AND status NOT IN ('cancelled', 'refunded')
) uses
GROUP BY coupon_id, order_id, buyer_id
HAVING SUM(spent) <> SUM(named)
