-- Refunds take no more units or money from a line than it has, and with its last unit all of its money.
SELECT r.order_id, x.sku_id, l.quantity, SUM(x.quantity) AS units_refunded,
	MAX(l.price * l.quantity - l.discount - l.points) AS money_paid, SUM(x.amount) AS money_refunded
FROM refund_requests r JOIN refund_lines x ON x.request_id = r.id
LEFT JOIN order_lines l ON l.order_id = r.order_id AND l.sku_id = x.sku_id
WHERE r.status = 'approved'
GROUP BY r.order_id, x.sku_id, l.quantity
HAVING SUM(x.quantity) > COALESCE(l.quantity, 0) OR money_refunded > money_paid OR (SUM(x.quantity) = l.quantity AND money_refunded <> money_paid)
