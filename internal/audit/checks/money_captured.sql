-- The money captured for an order is its total if it was paid, plus the refunds, made or owed, of late and repeated payments.
SELECT order_id, SUM(captured) AS money_captured, SUM(price) AS paid_total, SUM(surplus) AS refunds_made_or_owed
FROM (
	SELECT order_id, amount AS captured, 0 AS price, 0 AS surplus FROM payments WHERE captured_at IS NOT NULL
	UNION ALL
	SELECT id, 0, total, 0 FROM orders WHERE status IN ('paid', 'shipped', 'completed', 'refunded')
	UNION ALL
	SELECT order_id, 0, 0, amount FROM refunds WHERE reason IN ('late', 'repeated')
) amounts
GROUP BY order_id
HAVING SUM(captured) <> SUM(price) + SUM(surplus)
