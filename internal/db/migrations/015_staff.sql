CREATE TABLE staff (
	id            {{key}},
	email         {{exact 254}} NOT NULL UNIQUE,
	name          VARCHAR(100) NOT NULL,
	role          VARCHAR(16) NOT NULL,
	merchant_id   BIGINT NOT NULL, -- Zero unless the role is merchant.
	disabled      SMALLINT NOT NULL,
	created_at    BIGINT NOT NULL,
	logged_in_at  BIGINT,
	password_hash VARCHAR(255) NOT NULL,
	sessions      {{document}} NOT NULL -- The numbers of the live sessions, oldest first.
) {{table}};

CREATE TABLE api_keys (
	id          {{key}},
	name        VARCHAR(100) NOT NULL,
	role        VARCHAR(16) NOT NULL,
	merchant_id BIGINT NOT NULL,
	hint        VARCHAR(16) NOT NULL,
	created_by  VARCHAR(254) NOT NULL,
	created_at  BIGINT NOT NULL,
	digest      {{exact 64}} NOT NULL -- SHA-256 of the key, which is not kept.
) {{table}};

-- Rises with each change to staff or api_keys.
CREATE TABLE staff_version (
	id      {{key}},
	version BIGINT NOT NULL
) {{table}};
INSERT INTO staff_version (id, version) VALUES (1, 1);

CREATE TABLE changes (
	id         {{key}},
	made_at    BIGINT NOT NULL,
	actor_id   BIGINT NOT NULL,
	actor_kind VARCHAR(16) NOT NULL,
	actor_name VARCHAR(254) NOT NULL,
	actor_role VARCHAR(16) NOT NULL,
	address    VARCHAR(45) NOT NULL,
	area       VARCHAR(64) NOT NULL,
	route      VARCHAR(128) NOT NULL,
	summary    VARCHAR(255) NOT NULL,
	target     {{exact 64}} NOT NULL,
	status     INT NOT NULL, -- Zero until the request has been answered.
	details    {{document}} NOT NULL
) {{table}};
CREATE INDEX changes_by_time ON changes (made_at);
CREATE INDEX changes_by_actor ON changes (actor_id);
CREATE INDEX changes_by_area ON changes (area);
CREATE INDEX changes_by_target ON changes (target);

-- What operators have set in the console. A NULL leaves its flag in force.
CREATE TABLE shop_profile (
	id                 {{key}},
	name               VARCHAR(100),
	logo               VARCHAR(255),
	shipping_fee       BIGINT,
	free_shipping_from BIGINT
) {{table}};
INSERT INTO shop_profile (id) VALUES (1);

-- A row changes only under its sale's lock.
CREATE TABLE enrolments (
	id              {{key}},
	sale_id         BIGINT NOT NULL,
	sku_id          BIGINT NOT NULL,
	merchant_id     BIGINT NOT NULL,
	price           BIGINT NOT NULL,
	quota           BIGINT NOT NULL,
	limit_per_buyer INT NOT NULL,
	status          VARCHAR(16) NOT NULL,
	reason          VARCHAR(255) NOT NULL,
	offer_id        BIGINT NOT NULL, -- Zero until it is approved.
	created_at      BIGINT NOT NULL,
	decided_at      BIGINT
) {{table}};
CREATE INDEX enrolments_by_sale ON enrolments (sale_id);
CREATE INDEX enrolments_by_merchant ON enrolments (merchant_id);
CREATE INDEX enrolments_by_status ON enrolments (status);
