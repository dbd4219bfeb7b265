-- Only a paid order has shipments, and in a shipped or completed one every line is shipped or refunded.
SELECT o.id AS order_id, o.status, l.sku_id, l.merchant_id
FROM orders o JOIN order_lines l ON l.order_id = o.id
LEFT JOIN shipments s ON s.order_id = o.id AND s.merchant_id = l.merchant_id
LEFT JOIN (
	SELECT r.order_id, x.sku_id, SUM(x.quantity) AS units
	FROM refund_requests r JOIN refund_lines x ON x.request_id = r.id WHERE r.status = 'approved' GROUP BY r.order_id, x.sku_id
) back ON back.order_id = o.id AND back.sku_id = l.sku_id
WHERE (o.status IN ('unpaid', 'cancelled') AND s.order_id IS NOT NULL)
	OR (o.status IN ('shipped', 'completed') AND s.order_id IS NULL AND COALESCE(back.units, 0) < l.quantity)
