-- An unpaid or shipped order has a deadline, a paid one a time of payment, and a cancelled one was never paid.
SELECT id AS order_id, status, due_at, paid_at FROM orders
WHERE NOT (
	(status = 'unpaid' AND due_at IS NOT NULL AND paid_at IS NULL)
	OR (status = 'cancelled' AND paid_at IS NULL)
	OR (status = 'shipped' AND due_at IS NOT NULL AND paid_at IS NOT NULL)
	OR (status IN ('paid', 'completed', 'refunded') AND paid_at IS NOT NULL)
)
