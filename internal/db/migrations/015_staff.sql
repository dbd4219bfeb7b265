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
