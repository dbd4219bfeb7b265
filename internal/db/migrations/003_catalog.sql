CREATE TABLE merchants (
	id   {{key}},
	name VARCHAR(100) NOT NULL
) {{table}};
-- The shop itself.
INSERT INTO merchants (id, name) VALUES (1, '');

CREATE TABLE brands (
	id   {{key}},
	name {{exact 100}} NOT NULL UNIQUE
) {{table}};

CREATE TABLE categories (
	id        {{key}},
	name      {{exact 100}} NOT NULL UNIQUE,
	parent_id BIGINT NOT NULL DEFAULT 0,
	position  INT NOT NULL DEFAULT 0
) {{table}};

CREATE TABLE products (
	id          {{key}},
	merchant_id BIGINT NOT NULL,
	title       VARCHAR(200) NOT NULL,
	brand_id    BIGINT NOT NULL,
	category_id BIGINT NOT NULL,
	specs       {{document}} NOT NULL,
	pictures    {{document}} NOT NULL,
	listed      SMALLINT NOT NULL,
	created_at  BIGINT NOT NULL,
	description {{document}} NOT NULL
) {{table}};
CREATE INDEX products_by_brand ON products (brand_id);
CREATE INDEX products_by_category ON products (category_id);

CREATE TABLE skus (
	id         {{key}},
	product_id BIGINT NOT NULL,
	code       {{exact 64}} NOT NULL UNIQUE,
	price      BIGINT NOT NULL,
	options    {{document}} NOT NULL,
	picture    VARCHAR(255) NOT NULL,
	listed     SMALLINT NOT NULL
) {{table}};
CREATE INDEX skus_by_product ON skus (product_id);

-- Units paid for, by SKU. The outbox keeps it, a moment behind the orders.
CREATE TABLE sales_counts (
	id    {{key}},
	units BIGINT NOT NULL
) {{table}};

-- Pictures, when neither a folder nor a bucket keeps them.
CREATE TABLE blobs (
	name    {{exact 180}} NOT NULL PRIMARY KEY,
	content {{blob}} NOT NULL
) {{table}};
