-- Where events go: a webhook, the broker, or buyers' mailboxes.
CREATE TABLE receivers (
	id           {{key}},
	kind         VARCHAR(16) NOT NULL,
	url          VARCHAR(1000) NOT NULL DEFAULT '',
	types        VARCHAR(255) NOT NULL,
	paused       SMALLINT NOT NULL DEFAULT 0,
	secret       VARCHAR(64) NOT NULL DEFAULT '',
	old_secret   VARCHAR(64) NOT NULL DEFAULT '',
	rotated_at   BIGINT,
	failures     INT NOT NULL DEFAULT 0, -- Turns in a row in which it took nothing.
	last_error   VARCHAR(255) NOT NULL DEFAULT '',
	retry_at     BIGINT,
	given_up     BIGINT NOT NULL DEFAULT 0,
	holder       BIGINT NOT NULL DEFAULT 0, -- The turn that is sending to it,
	leased_until BIGINT,                    -- and when another may take over.
	created_at   BIGINT NOT NULL
) {{table}};

-- A batch of events of one type for one receiver. It is the queue, and then the log.
CREATE TABLE deliveries (
	id          {{key}},
	receiver_id BIGINT NOT NULL,
	event_type  VARCHAR(32) NOT NULL,
	status      VARCHAR(16) NOT NULL,
	events      INT NOT NULL,
	unsent      INT NOT NULL,
	attempts    INT NOT NULL DEFAULT 0,
	revision    INT NOT NULL DEFAULT 0, -- Rises with each change, so that a turn cannot undo a replay.
	created_at  BIGINT NOT NULL,
	tried_at    BIGINT,
	due_at      BIGINT,          -- The next try of a pending one.
	expires_at  BIGINT NOT NULL, -- When a pending one fails, and any other is deleted.
	last_error  VARCHAR(255) NOT NULL DEFAULT '',
	outcomes    VARCHAR(512) NOT NULL DEFAULT '', -- A letter for each event, or empty before the first try.
	subjects    {{document}} NOT NULL
) {{table}};
CREATE INDEX deliveries_by_receiver ON deliveries (receiver_id, id);
CREATE INDEX deliveries_by_status ON deliveries (receiver_id, status, id);
CREATE INDEX deliveries_by_due ON deliveries (receiver_id, due_at, unsent, created_at);
CREATE INDEX deliveries_by_expiry ON deliveries (expires_at);
