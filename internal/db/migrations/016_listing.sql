-- Orders and refund requests by status, for staff's lists. The scope is 0 for the
-- whole shop, or the id of a merchant or an offer. A won claim's order gets its
-- rows only when it stops being unpaid, so that a claim pays nothing for them.
CREATE TABLE listings (
	scope  BIGINT NOT NULL,
	status VARCHAR(16) NOT NULL,
	id     BIGINT NOT NULL,
	PRIMARY KEY (scope, status, id)
) {{clustered}};

-- All that a list of products is filtered by, away from their long descriptions.
CREATE INDEX products_listing ON products (id, merchant_id, brand_id, category_id, listed, title);
