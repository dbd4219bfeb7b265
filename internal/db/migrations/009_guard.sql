-- A row blocks a buyer, or with buyer_id 0 a range of addresses.
CREATE TABLE blocks (
	id            {{key}},
	buyer_id      BIGINT NOT NULL,
	address_range VARCHAR(64) NOT NULL,
	reason        VARCHAR(255) NOT NULL,
	created_at    BIGINT NOT NULL,
	expires_at    BIGINT NOT NULL
) {{table}};
CREATE INDEX blocks_by_expiry ON blocks (expires_at);

-- One row, which nodes poll to learn that the blocks have changed.
CREATE TABLE blocks_version (
	id      {{key}},
	version BIGINT NOT NULL
) {{table}};
INSERT INTO blocks_version (id, version) VALUES (1, 0);
