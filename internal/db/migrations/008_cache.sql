-- A row tells every node to forget some keys of one cache.
CREATE TABLE invalidations (
	id         {{key}},
	cache_name VARCHAR(64) NOT NULL,
	cache_keys {{document}} NOT NULL,
	created_at BIGINT NOT NULL -- Rounded down, so that rows can be counted in slices of time.
) {{table}};
CREATE INDEX invalidations_by_time ON invalidations (created_at);
