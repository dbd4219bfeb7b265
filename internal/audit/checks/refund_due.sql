-- A refund has been made, or has a time for its next try.
SELECT id AS refund_id, order_id, amount FROM refunds WHERE made_at IS NULL AND due_at IS NULL
