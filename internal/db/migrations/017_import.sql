-- The one import that is under way, if any. Its id is always 1.
CREATE TABLE imports (
	id       {{key}},
	holder   BIGINT NOT NULL, -- 0 once it has been given up.
	accepted SMALLINT NOT NULL,
	due_at   BIGINT NOT NULL -- When another node may take its holder for dead.
) {{table}};

-- What that import has yet to do, one transaction to a row.
CREATE TABLE import_steps (
	id      {{key}},
	content {{document}} NOT NULL
) {{table}};
