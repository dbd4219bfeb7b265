-- The feed that search indexes follow. A product or a SKU has one row, which
-- moves to the end when it changes again, so an index can resume after any time.
CREATE TABLE search_changes (
	id         {{key}},
	is_product SMALLINT NOT NULL,
	position   BIGINT NOT NULL
) {{table}};
CREATE INDEX search_changes_by_position ON search_changes (position);

-- One row. Whoever adds to the feed locks it, so positions rise in commit order.
-- A new generation asks for every index to be built afresh.
CREATE TABLE search_state (
	id         {{key}},
	head       BIGINT NOT NULL,
	generation BIGINT NOT NULL
) {{table}};
INSERT INTO search_state (id, head, generation) VALUES (1, 0, 0);

-- How far each node is with a generation that was asked for.
CREATE TABLE search_builds (
	id         {{key}},
	generation BIGINT NOT NULL,
	done       BIGINT NOT NULL,
	total      BIGINT NOT NULL,
	finished   SMALLINT NOT NULL,
	failure    VARCHAR(255) NOT NULL
) {{table}};
