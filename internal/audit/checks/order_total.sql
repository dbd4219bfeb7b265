-- An order's total is its lines, less their discounts and points, plus shipping, and no line costs less than nothing.
SELECT o.id AS order_id, o.total, o.shipping, SUM(l.price * l.quantity - l.discount - l.points) AS total_of_lines
FROM orders o JOIN order_lines l ON l.order_id = o.id
GROUP BY o.id, o.total, o.shipping
HAVING SUM(l.price * l.quantity - l.discount - l.points) + o.shipping <> o.total
	OR MIN(l.price * l.quantity - l.discount - l.points) < 0 OR MIN(l.discount) < 0 OR MIN(l.points) < 0 OR o.shipping < 0
