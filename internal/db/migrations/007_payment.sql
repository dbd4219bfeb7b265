-- One attempt to pay an order. Money came in when captured_at is set.
CREATE TABLE payments (
	id          {{key}},
	order_id    BIGINT NOT NULL,
	provider    VARCHAR(32) NOT NULL,
	amount      BIGINT NOT NULL,
	reference   {{exact 64}} NOT NULL, -- The provider's own number for it.
	created_at  BIGINT NOT NULL,
	captured_at BIGINT,

	-- For a provider that can be asked how a payment stands.
	expires_at  BIGINT, -- When it stops taking the money.
	due_at      BIGINT, -- When to ask it next, if ever.
	attempts    INT NOT NULL DEFAULT 0, -- Questions since its last answer.
	answered_at BIGINT, -- When it said "unpaid", which frees the order to lapse.
	checked_at  BIGINT -- When the buyer last had it asked.
) {{table}};
CREATE INDEX payments_by_due ON payments (due_at);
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
