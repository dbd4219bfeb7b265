-- A flash order is also its winning claim: (offer_id, buyer_id, claim_key).
-- Other orders have offer_id 0, and the key of their checkout token.
CREATE TABLE orders (
	id         {{key}},
	buyer_id   BIGINT NOT NULL,
	offer_id   BIGINT NOT NULL,
	claim_key  BIGINT NOT NULL,
	units      INT NOT NULL,
	status     VARCHAR(16) NOT NULL,
	total      BIGINT NOT NULL,
	created_at BIGINT NOT NULL,
	due_at     BIGINT, -- When the order leaves its status by itself, if ever.
	reason     VARCHAR(16) NOT NULL DEFAULT '',
	paid_at    BIGINT,
	closed_at  BIGINT,
	shelf      BIGINT NOT NULL DEFAULT 0, -- Its part of orders_by_buyer.

	shipping      BIGINT NOT NULL DEFAULT 0,
	coupon_id     BIGINT NOT NULL DEFAULT 0, -- In held_coupons.
	points_earned BIGINT NOT NULL DEFAULT 0
) {{table}};
CREATE INDEX orders_by_buyer ON orders (shelf, buyer_id, offer_id);
CREATE INDEX orders_by_offer ON orders (offer_id, id);
CREATE INDEX orders_by_due ON orders (due_at);

CREATE TABLE order_lines (
	order_id    BIGINT NOT NULL,
	sku_id      BIGINT NOT NULL,
	merchant_id BIGINT NOT NULL,
	title       VARCHAR(255) NOT NULL,
	quantity    INT NOT NULL,
	price       BIGINT NOT NULL,
	discount    BIGINT NOT NULL DEFAULT 0, -- The line's share of the coupon,
	points      BIGINT NOT NULL DEFAULT 0, -- and of the points spent.
	PRIMARY KEY (order_id, sku_id)
) {{clustered}};

-- A copy under the order's id, so that editing an address book changes no order.
CREATE TABLE order_addresses (
	id        {{key}},
	recipient VARCHAR(64) NOT NULL,
	phone     VARCHAR(32) NOT NULL,
	region    VARCHAR(128) NOT NULL,
	street    VARCHAR(255) NOT NULL
) {{table}};

-- Claims that were answered "queued" and did not win.
CREATE TABLE lost_claims (
	offer_id   BIGINT NOT NULL,
	buyer_id   BIGINT NOT NULL,
	claim_key  BIGINT NOT NULL,
	id         BIGINT NOT NULL,
	code       VARCHAR(32) NOT NULL,
	created_at BIGINT NOT NULL,
	PRIMARY KEY (buyer_id, offer_id, claim_key)
) {{clustered}};
CREATE INDEX lost_claims_by_offer ON lost_claims (offer_id, id);
