-- An order's approved refund requests come to their lines and shipping, and that much has been sent back or is owed.
SELECT order_id, SUM(approved) AS money_approved, SUM(itemised) AS in_lines_and_shipping, SUM(sent) AS refunds_made_or_owed
FROM (
	SELECT order_id, amount AS approved, shipping AS itemised, 0 AS sent FROM refund_requests WHERE status = 'approved'
	UNION ALL
	SELECT r.order_id, 0, l.amount, 0 FROM refund_requests r JOIN refund_lines l ON l.request_id = r.id WHERE r.status = 'approved'
	UNION ALL
	SELECT order_id, 0, 0, amount FROM refunds WHERE reason NOT IN ('late', 'repeated')
) amounts
GROUP BY order_id
HAVING SUM(approved) <> SUM(itemised) OR SUM(approved) <> SUM(sent)
