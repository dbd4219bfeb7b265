-- An order has lines, and they add up to its units.
SELECT o.id AS order_id, o.units, SUM(l.quantity) AS units_in_lines
FROM orders o LEFT JOIN order_lines l ON l.order_id = o.id
GROUP BY o.id, o.units
HAVING COUNT(l.order_id) = 0 OR MIN(l.quantity) < 1 OR SUM(l.quantity) <> o.units
