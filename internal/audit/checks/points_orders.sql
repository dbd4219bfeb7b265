-- The ledger has an order's points once each: spent, earned on payment, returned by a cancellation or a refund, revoked by a refund.
SELECT order_id, buyer_id, kind, SUM(entered) AS points_in_ledger, SUM(due) AS points_of_order
FROM (
	SELECT order_id, buyer_id, kind, delta AS entered, 0 AS due FROM point_entries WHERE kind <> 'adjusted'
	UNION ALL
	SELECT o.id, o.buyer_id, 'spent', 0, -l.points FROM orders o JOIN order_lines l ON l.order_id = o.id WHERE l.points <> 0
	UNION ALL
	SELECT o.id, o.buyer_id, 'returned', 0, l.points FROM orders o JOIN order_lines l ON l.order_id = o.id
	WHERE l.points <> 0 AND o.status = 'cancelled'
	UNION ALL
	SELECT id, buyer_id, 'earned', 0, points_earned FROM orders WHERE points_earned <> 0 AND paid_at IS NOT NULL
	UNION ALL
	SELECT o.id, o.buyer_id, 'returned', 0, r.points FROM refund_requests r JOIN orders o ON o.id = r.order_id WHERE r.status = 'approved'
	UNION ALL
	SELECT o.id, o.buyer_id, 'revoked', 0, -r.points_revoked FROM refund_requests r JOIN orders o ON o.id = r.order_id WHERE r.status = 'approved'
) points
GROUP BY order_id, buyer_id, kind
HAVING SUM(entered) <> SUM(due)
