-- An order is refunded exactly when all its units are, and then all its money and points have gone back.
SELECT order_id, SUM(whole) AS marked_refunded, SUM(units) AS units_left, SUM(money) AS money_left,
	SUM(spent) AS spent_points_left, SUM(earned) AS earned_points_left
FROM (
	SELECT id AS order_id, CASE WHEN status = 'refunded' THEN 1 ELSE 0 END AS whole, units, total AS money, 0 AS spent, points_earned AS earned
	FROM orders WHERE paid_at IS NOT NULL
	UNION ALL
	SELECT l.order_id, 0, 0, 0, l.points, 0 FROM order_lines l JOIN orders o ON o.id = l.order_id WHERE l.points <> 0 AND o.paid_at IS NOT NULL
	UNION ALL
	SELECT order_id, 0, 0, -amount, -points, -points_revoked FROM refund_requests WHERE status = 'approved'
	UNION ALL
	SELECT r.order_id, 0, -l.quantity, 0, 0, 0 FROM refund_requests r JOIN refund_lines l ON l.request_id = r.id WHERE r.status = 'approved'
) remains
GROUP BY order_id
HAVING SUM(units) < 0 OR SUM(money) < 0 OR SUM(spent) < 0 OR SUM(earned) < 0
	OR (SUM(whole) = 0 AND SUM(units) = 0)
	OR (SUM(whole) = 1 AND SUM(units) + SUM(money) + SUM(spent) + SUM(earned) <> 0)
