-- An order's discount is its coupon's amount, or all of its goods if they cost less, and the goods reach the minimum spend.
SELECT o.id AS order_id, g.goods, g.discount, c.amount_off, c.min_spend
FROM (SELECT order_id, SUM(price * quantity) AS goods, SUM(discount) AS discount FROM order_lines GROUP BY order_id) g
JOIN orders o ON o.id = g.order_id
LEFT JOIN held_coupons h ON h.id = o.coupon_id LEFT JOIN coupons c ON c.id = h.coupon_id
WHERE g.discount <> CASE WHEN c.id IS NULL THEN 0 WHEN c.amount_off < g.goods THEN c.amount_off ELSE g.goods END OR g.goods < c.min_spend
