-- A line's places are numbered from 1, and offers.line_head is the last one dealt with.
-- This is a race's line. A buyer who joins again keeps the row, and gets a new place.
CREATE TABLE waitlist (
	offer_id BIGINT NOT NULL,
	buyer_id BIGINT NOT NULL,
	place    BIGINT NOT NULL,
	quantity INT NOT NULL,
	PRIMARY KEY (offer_id, buyer_id)
) {{clustered}};
CREATE UNIQUE INDEX waitlist_by_place ON waitlist (offer_id, place);

-- The places that buyers gave up, in either kind of line.
CREATE TABLE line_exits (
	offer_id BIGINT NOT NULL,
	place    BIGINT NOT NULL,
	PRIMARY KEY (offer_id, place)
) {{clustered}};

-- A row has its offer's id.
CREATE TABLE draws (
	id             {{key}},
	seed           {{blob}} NOT NULL, -- Secret until the draw.
	mask           {{blob}} NOT NULL, -- Secret for good: it turns a buyer into an entry.
	entries        BIGINT NOT NULL,
	entries_sha256 VARCHAR(64) NOT NULL, -- Empty until the entries are listed.
	public_value   VARCHAR(200) NOT NULL,
	units          BIGINT NOT NULL
) {{table}};

CREATE TABLE entries (
	offer_id BIGINT NOT NULL,
	buyer_id BIGINT NOT NULL,
	PRIMARY KEY (offer_id, buyer_id)
) {{clustered}};

-- A draw's line: its buyers in rank order, eight bytes each, a page to a row.
-- The rows mean nothing until their offer's stage is 'drawn'.
CREATE TABLE rankings (
	offer_id    BIGINT NOT NULL,
	page        BIGINT NOT NULL,
	first_score BIGINT NOT NULL,
	buyers      {{blob}} NOT NULL,
	PRIMARY KEY (offer_id, page)
) {{table}};
CREATE INDEX rankings_by_score ON rankings (offer_id, first_score);

CREATE TABLE invites (
	sale_id  BIGINT NOT NULL,
	buyer_id BIGINT NOT NULL,
	PRIMARY KEY (sale_id, buyer_id)
) {{clustered}};
