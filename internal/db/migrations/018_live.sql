-- What one run of one node counted of one sale. A sale's counts are the sum of its rows.
CREATE TABLE sale_counts (
	id      {{key}},
	sale_id BIGINT NOT NULL,
	counts  {{document}} NOT NULL
) {{table}};
CREATE INDEX sale_counts_by_sale ON sale_counts (sale_id);

-- Where a node leaves its reading while it cannot leave it in Redis.
CREATE TABLE node_readings (
	id       {{key}},
	reading  {{document}} NOT NULL,
	taken_at BIGINT NOT NULL
) {{table}};

-- The audit's verdict for a sale's report, under the sale's id. While one is wanted, due_at is the next try.
CREATE TABLE sale_audits (
	id         {{key}},
	failed     {{document}} NOT NULL, -- The names of the checks that failed.
	checked_at BIGINT,
	due_at     BIGINT
) {{table}};
CREATE INDEX sale_audits_by_due ON sale_audits (due_at);

-- For looking a buyer up.
CREATE INDEX addresses_by_phone ON addresses (phone);
CREATE INDEX payments_by_reference ON payments (reference);

-- A rehearsal has its offer's id. It is removed at due_at, which its command keeps putting off.
CREATE TABLE rehearsals (
	id        {{key}},
	buyers    INT NOT NULL,
	starts_at BIGINT NOT NULL,
	ends_at   BIGINT NOT NULL,
	due_at    BIGINT NOT NULL
) {{table}};
