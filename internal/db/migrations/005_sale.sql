CREATE TABLE sales (
	id                 {{key}},
	title              VARCHAR(200) NOT NULL,
	starts_at          BIGINT NOT NULL,
	ends_at            BIGINT NOT NULL,
	pay_within_seconds INT NOT NULL,
	guard              VARCHAR(16) NOT NULL,
	mode               VARCHAR(16) NOT NULL,
	resell             SMALLINT NOT NULL,

	invited_only            SMALLINT NOT NULL,
	min_account_age_seconds INT NOT NULL,
	public_value_source     VARCHAR(200) NOT NULL
) {{table}};
CREATE INDEX sales_by_end ON sales (ends_at);

-- An offer repeats its sale's terms, so that a claim locks and reads one row.
-- quota = available + held + sold + returned, the last being back with the SKU.
CREATE TABLE offers (
	id                 {{key}},
	sale_id            BIGINT NOT NULL,
	sku_id             BIGINT NOT NULL,
	merchant_id        BIGINT NOT NULL,
	title              VARCHAR(255) NOT NULL,
	price              BIGINT NOT NULL,
	limit_per_buyer    INT NOT NULL,
	starts_at          BIGINT NOT NULL,
	ends_at            BIGINT NOT NULL,
	pay_within_seconds INT NOT NULL,
	guard              VARCHAR(16) NOT NULL,
	mode               VARCHAR(16) NOT NULL,
	resell             SMALLINT NOT NULL,
	quota              BIGINT NOT NULL,
	available          BIGINT NOT NULL CHECK (available >= 0),
	held               BIGINT NOT NULL CHECK (held >= 0),
	sold               BIGINT NOT NULL CHECK (sold >= 0),
	returned           BIGINT NOT NULL CHECK (returned >= 0),
	paused             SMALLINT NOT NULL,
	closed             SMALLINT NOT NULL,
	won_claims         BIGINT NOT NULL,
	lost_claims        BIGINT NOT NULL,
	last_claim         BIGINT NOT NULL, -- The highest id among its orders and lost claims.
	version            BIGINT NOT NULL,
	changed_at         BIGINT NOT NULL,

	invited_only            SMALLINT NOT NULL,
	min_account_age_seconds INT NOT NULL,
	public_value_source     VARCHAR(200) NOT NULL,

	stage     VARCHAR(16) NOT NULL, -- Of its draw.
	waiting   BIGINT NOT NULL CHECK (waiting >= 0),
	line_head BIGINT NOT NULL,
	line_tail BIGINT NOT NULL,
	ran_out   SMALLINT NOT NULL
) {{table}};
CREATE INDEX offers_by_sale ON offers (sale_id);
CREATE INDEX offers_by_sku ON offers (sku_id);
CREATE INDEX offers_by_end ON offers (closed, ends_at);
CREATE INDEX offers_by_line ON offers (waiting);
CREATE INDEX offers_by_change ON offers (changed_at);
