-- One row for each SKU, under its id. Units given to an offer are counted on
-- the offer, so that a claim never waits for this row.
CREATE TABLE stock (
	id        {{key}},
	received  BIGINT NOT NULL CHECK (received >= 0),
	available BIGINT NOT NULL CHECK (available >= 0),
	held      BIGINT NOT NULL CHECK (held >= 0),
	sold      BIGINT NOT NULL CHECK (sold >= 0)
) {{table}};

-- The ledger: units going from one place to another. The places are outside,
-- available, offered, held and sold. When offer_id is not 0, the last three
-- are that offer's available, held and sold.
CREATE TABLE stock_moves (
	id         {{key}},
	sku_id     BIGINT NOT NULL,
	offer_id   BIGINT NOT NULL,
	source     VARCHAR(16) NOT NULL,
	target     VARCHAR(16) NOT NULL,
	quantity   BIGINT NOT NULL CHECK (quantity > 0),
	reason     VARCHAR(200) NOT NULL,
	created_at BIGINT NOT NULL
) {{table}};
CREATE INDEX stock_moves_by_sku ON stock_moves (sku_id);
