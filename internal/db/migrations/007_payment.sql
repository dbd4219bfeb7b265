-- One attempt to pay an order. Money came in when captured_at is set.
CREATE TABLE payments (
	id          {{key}},
	order_id    BIGINT NOT NULL,
	provider    VARCHAR(32) NOT NULL,
	amount      BIGINT NOT NULL,
	reference   {{exact 64}} NOT NULL, -- The provider's own number for it.
	created_at  BIGINT NOT NULL,
	captured_at BIGINT
) {{table}};
CREATE INDEX payments_by_order ON payments (order_id);

-- Money owed back. It has been sent when made_at is set; until then due_at is the next try.
CREATE TABLE refunds (
	id         {{key}},
	payment_id BIGINT NOT NULL,
	order_id   BIGINT NOT NULL,
	amount     BIGINT NOT NULL CHECK (amount > 0),
	reason     VARCHAR(16) NOT NULL,
	attempts   INT NOT NULL,
	created_at BIGINT NOT NULL,
	due_at     BIGINT,
	made_at    BIGINT
) {{table}};
CREATE INDEX refunds_by_order ON refunds (order_id);
CREATE INDEX refunds_by_due ON refunds (due_at);
