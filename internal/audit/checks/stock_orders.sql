-- The units held are those of unpaid orders and the units sold those of paid ones, less any restocked, so a cancelled order keeps none.
SELECT sku_id, NULLIF(holder, 0) AS offer_id,
	SUM(held) AS units_held, SUM(unpaid) AS in_unpaid_orders, SUM(sold) AS units_sold, SUM(paid) AS in_paid_orders
FROM (
	SELECT id AS sku_id, 0 AS holder, held, sold, 0 AS unpaid, 0 AS paid FROM stock
	UNION ALL
	SELECT sku_id, id, held, sold, 0, 0 FROM offers
	UNION ALL
	SELECT l.sku_id, o.offer_id, 0, 0,
		SUM(CASE WHEN o.status = 'unpaid' THEN l.quantity ELSE 0 END),
		SUM(CASE WHEN o.status IN ('paid', 'shipped', 'completed', 'refunded') THEN l.quantity ELSE 0 END)
	FROM orders o JOIN order_lines l ON l.order_id = o.id
	GROUP BY l.sku_id, o.offer_id
	UNION ALL
	SELECT l.sku_id, o.offer_id, 0, 0, 0, -l.quantity
	FROM refund_lines l JOIN refund_requests r ON r.id = l.request_id JOIN orders o ON o.id = r.order_id
	WHERE r.status = 'approved' AND r.restock <> 0
) counts
GROUP BY sku_id, holder
HAVING SUM(held) <> SUM(unpaid) OR SUM(sold) <> SUM(paid)
