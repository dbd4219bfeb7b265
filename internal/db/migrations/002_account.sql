CREATE TABLE buyers (
	id            {{key}},
	password_hash VARCHAR(255) NOT NULL, -- Empty for a buyer who has no password.
	generation    BIGINT NOT NULL,       -- Tokens of an earlier generation are dead.
	created_at    BIGINT NOT NULL
) {{table}};

CREATE TABLE identities (
	provider {{exact 32}} NOT NULL,
	subject  {{exact 254}} NOT NULL,
	buyer_id BIGINT NOT NULL,
	label    VARCHAR(64) NOT NULL DEFAULT '',
	-- An address that the provider, or for an email a password reset, has shown to be the buyer's.
	verified_email VARCHAR(254) NOT NULL DEFAULT '',
	PRIMARY KEY (provider, subject)
) {{clustered}};
CREATE INDEX identities_by_buyer ON identities (buyer_id);

-- A row kills one token (token_id), or all of a buyer's below a generation.
CREATE TABLE revocations (
	id         {{key}},
	buyer_id   BIGINT NOT NULL,
	token_id   BIGINT NOT NULL,
	generation BIGINT NOT NULL,
	created_at BIGINT NOT NULL
) {{table}};
CREATE INDEX revocations_by_time ON revocations (created_at);
CREATE INDEX revocations_by_buyer ON revocations (buyer_id);

CREATE TABLE addresses (
	id        {{key}},
	buyer_id  BIGINT NOT NULL,
	recipient VARCHAR(64) NOT NULL,
	phone     VARCHAR(32) NOT NULL,
	region    VARCHAR(128) NOT NULL,
	street    VARCHAR(255) NOT NULL
) {{table}};
CREATE INDEX addresses_by_buyer ON addresses (buyer_id);
