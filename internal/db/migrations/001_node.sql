CREATE TABLE nodes (
	id      {{key}},
	holder  BIGINT NOT NULL,
	seen_at BIGINT NOT NULL
) {{table}};

-- What is settled when a shop is first opened, and never changes.
CREATE TABLE facts (
	name    {{exact 64}} NOT NULL PRIMARY KEY,
	content VARCHAR(255) NOT NULL
) {{clustered}};

CREATE TABLE outbox (
	id         {{key}},
	topic      VARCHAR(64) NOT NULL,
	payload    {{document}} NOT NULL,
	created_at BIGINT NOT NULL,
	attempts   INT NOT NULL,
	due_at     BIGINT NOT NULL
) {{table}};
