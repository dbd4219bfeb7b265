-- Refunds come out of a captured payment of their own order, and never exceed it.
SELECT r.payment_id, r.order_id, p.amount AS money_captured, SUM(r.amount) AS refunds_made_or_owed
FROM refunds r LEFT JOIN payments p ON p.id = r.payment_id AND p.order_id = r.order_id AND p.captured_at IS NOT NULL
GROUP BY r.payment_id, r.order_id, p.amount
HAVING SUM(r.amount) > COALESCE(p.amount, 0)
