-- A buyer's cart is under the buyer's id; a guest's has an id of its own, and expires.
CREATE TABLE carts (
	id         {{key}},
	content    {{document}} NOT NULL,
	order_id   BIGINT NOT NULL, -- The order that was the cart's last change, or 0.
	expires_at BIGINT
) {{table}};
CREATE INDEX carts_by_expiry ON carts (expires_at);

CREATE TABLE coupons (
	id              {{key}},
	title           VARCHAR(100) NOT NULL,
	amount_off      BIGINT NOT NULL,
	min_spend       BIGINT NOT NULL,
	starts_at       BIGINT NOT NULL,
	ends_at         BIGINT,
	limit_per_buyer INT NOT NULL,
	supply          BIGINT NOT NULL,
	claimed         BIGINT NOT NULL
) {{table}};

-- One buyer's copy of a coupon. order_id is 0 while it is unspent.
CREATE TABLE held_coupons (
	id         {{key}},
	coupon_id  BIGINT NOT NULL,
	buyer_id   BIGINT NOT NULL,
	order_id   BIGINT NOT NULL,
	created_at BIGINT NOT NULL
) {{table}};
CREATE INDEX held_coupons_by_buyer ON held_coupons (buyer_id, coupon_id);

-- The sum of a buyer's point_entries, under the buyer's id. Below 0 the
-- balance is 0, and the rest is owed out of the next points that come in.
CREATE TABLE point_totals (
	id  {{key}},
	net BIGINT NOT NULL
) {{table}};

CREATE TABLE point_entries (
	id         {{key}},
	buyer_id   BIGINT NOT NULL,
	order_id   BIGINT NOT NULL,
	kind       VARCHAR(16) NOT NULL,
	delta      BIGINT NOT NULL,
	reason     VARCHAR(200) NOT NULL,
	created_at BIGINT NOT NULL
) {{table}};
CREATE INDEX point_entries_by_buyer ON point_entries (buyer_id);

-- One merchant's lines of an order, on their way.
CREATE TABLE shipments (
	order_id        BIGINT NOT NULL,
	merchant_id     BIGINT NOT NULL,
	carrier         VARCHAR(64) NOT NULL,
	tracking_number VARCHAR(64) NOT NULL,
	created_at      BIGINT NOT NULL,
	PRIMARY KEY (order_id, merchant_id)
) {{clustered}};

-- Units of a paid order to be refunded. Once approved, its amount is a row of refunds.
CREATE TABLE refund_requests (
	id             {{key}},
	order_id       BIGINT NOT NULL,
	request_key    {{exact 64}} NOT NULL,
	status         VARCHAR(16) NOT NULL,
	by_staff       SMALLINT NOT NULL,
	reason         VARCHAR(200) NOT NULL,
	answer         VARCHAR(200) NOT NULL,
	restock        SMALLINT NOT NULL,
	amount         BIGINT NOT NULL, -- Its lines' amounts and shipping.
	shipping       BIGINT NOT NULL,
	points         BIGINT NOT NULL,
	points_revoked BIGINT NOT NULL,
	created_at     BIGINT NOT NULL,
	decided_at     BIGINT
) {{table}};
CREATE INDEX refund_requests_by_order ON refund_requests (order_id);
CREATE INDEX refund_requests_by_status ON refund_requests (status);

CREATE TABLE refund_lines (
	request_id BIGINT NOT NULL,
	sku_id     BIGINT NOT NULL,
	quantity   INT NOT NULL CHECK (quantity > 0),
	amount     BIGINT NOT NULL,
	PRIMARY KEY (request_id, sku_id)
) {{clustered}};
